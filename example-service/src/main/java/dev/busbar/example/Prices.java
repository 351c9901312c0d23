package dev.busbar.example;

import java.util.concurrent.atomic.AtomicInteger;
import org.springframework.cache.annotation.CacheEvict;
import org.springframework.cache.annotation.Cacheable;
import org.springframework.stereotype.Component;

/** A cached look-up. Each price says which load produced it, so that an eviction shows. */
@Component
class Prices {

    private final ShopProperties shop;
    private final AtomicInteger loads = new AtomicInteger();

    Prices(ShopProperties shop) {
        this.shop = shop;
    }

    @Cacheable("prices")
    public Price of(long product) {
        return new Price(product, product * (100 - shop.getDiscountPercent()), loads.incrementAndGet());
    }

    /** Evicts on every node of the shop. */
    @CacheEvict("prices")
    public void forget(long product) {}

    record Price(long product, long cents, int load) {}
}
