package dev.busbar.example;

import jakarta.validation.constraints.Max;
import jakarta.validation.constraints.Min;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.validation.annotation.Validated;

/** The shop's settings. A refresh that breaks a constraint is rejected. */
@ConfigurationProperties("shop")
@Validated
public class ShopProperties {

    /** Percentage taken off every price. */
    @Min(0)
    @Max(90)
    private int discountPercent;

    public int getDiscountPercent() {
        return discountPercent;
    }

    public void setDiscountPercent(int discountPercent) {
        this.discountPercent = discountPercent;
    }
}
