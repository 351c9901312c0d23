package dev.busbar.client.refresh;

import jakarta.annotation.PostConstruct;
import jakarta.validation.constraints.Max;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.cloud.context.config.annotation.RefreshScope;
import org.springframework.context.annotation.Import;
import org.springframework.validation.annotation.Validated;

/** An application with one bean of each kind that a refresh treats differently. */
@EnableConfigurationProperties({Shop.Settings.class, Shop.Limits.class})
@Import({Shop.Greeter.class, Shop.Pricer.class, Shop.Till.class})
class Shop {

    @Validated
    @ConfigurationProperties("shop")
    static class Settings {
        private String name = "default";

        @Max(100)
        private int maxItems = 10;

        private List<Integer> sizes = new ArrayList<>();
        private final Map<String, Integer> prices = new LinkedHashMap<>();
        private final Courier courier = new Courier();
        private String sign;

        @PostConstruct
        void paintSign() {
            sign = name.toUpperCase(Locale.ROOT);
        }

        public String getName() {
            return name;
        }

        public void setName(String name) {
            this.name = name;
        }

        public int getMaxItems() {
            return maxItems;
        }

        public void setMaxItems(int maxItems) {
            this.maxItems = maxItems;
        }

        public List<Integer> getSizes() {
            return sizes;
        }

        public void setSizes(List<Integer> sizes) {
            this.sizes = sizes;
        }

        public Map<String, Integer> getPrices() {
            return prices;
        }

        public Courier getCourier() {
            return courier;
        }

        String sign() {
            return sign;
        }
    }

    static class Courier {
        private Duration timeout = Duration.ofSeconds(1);

        public Duration getTimeout() {
            return timeout;
        }

        public void setTimeout(Duration timeout) {
            this.timeout = timeout;
        }
    }

    @ConfigurationProperties("limits")
    record Limits(int low, int high) {
        Limits {
            if (low > high) {
                throw new IllegalArgumentException(low + " is above " + high);
            }
        }
    }

    /** Reads keys itself. */
    @RefreshScope
    static class Greeter {
        private final String text;

        @Value("${greeter.times:1}")
        private int times;

        Greeter(@Value("${greeter.text:hello}") String text) {
            if (text.startsWith("boom")) {
                throw new IllegalArgumentException(text);
            }
            this.text = text;
        }

        String greet() {
            return text.repeat(times);
        }
    }

    /** Copies from a properties bean. */
    @RefreshScope
    static class Pricer {
        private final Map<String, Integer> prices;

        Pricer(Settings settings) {
            prices = Map.copyOf(settings.getPrices());
        }

        Map<String, Integer> prices() {
            return prices;
        }
    }

    /** A singleton. */
    static class Till {
        final Live<Limits> limits;

        @Value("${till.currency:EUR}")
        String currency;

        Till(Live<Limits> limits) {
            this.limits = limits;
        }
    }
}
