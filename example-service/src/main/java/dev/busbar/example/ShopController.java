package dev.busbar.example;

import org.springframework.cloud.bus.ServiceMatcher;
import org.springframework.cloud.bus.event.Destination;
import org.springframework.context.ApplicationEventPublisher;
import org.springframework.context.event.EventListener;
import org.springframework.web.bind.annotation.DeleteMapping;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RestController;

/** Shows what this node has, and publishes pings. */
@RestController
class ShopController {

    private final Greeter greeter;
    private final ShopProperties shop;
    private final Prices prices;
    private final ApplicationEventPublisher events;
    private final ServiceMatcher self;
    private final Destination.Factory destinations;
    private volatile int lastPing;

    ShopController(
            Greeter greeter,
            ShopProperties shop,
            Prices prices,
            ApplicationEventPublisher events,
            ServiceMatcher self,
            Destination.Factory destinations) {
        this.greeter = greeter;
        this.shop = shop;
        this.prices = prices;
        this.events = events;
        this.self = self;
        this.destinations = destinations;
    }

    @GetMapping("/shop")
    Shop shop() {
        return new Shop(greeter.greet(), shop.getDiscountPercent(), lastPing);
    }

    @GetMapping("/prices/{product}")
    Prices.Price price(@PathVariable long product) {
        return prices.of(product);
    }

    @DeleteMapping("/prices/{product}")
    void forgetPrice(@PathVariable long product) {
        prices.forget(product);
    }

    @PostMapping("/pings/{key}")
    void ping(@PathVariable int key) {
        events.publishEvent(new PingEvent(this, self.getBusId(), destinations.getDestination("orders"), key));
    }

    @EventListener
    void onPing(PingEvent ping) {
        lastPing = ping.getKey();
    }

    record Shop(String greeting, int discountPercent, int lastPing) {}
}
