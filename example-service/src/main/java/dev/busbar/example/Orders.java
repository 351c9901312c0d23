package dev.busbar.example;

import dev.busbar.client.Bus;
import dev.busbar.client.Verdict;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import org.springframework.context.event.EventListener;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

/** Takes an order on one node, and counts it on all. */
@RestController
class Orders {

    private final Bus bus;
    private final Map<Long, Integer> sold = new ConcurrentHashMap<>();

    Orders(Bus bus) {
        this.bus = bus.to("orders");
    }

    @PostMapping("/orders/{product}")
    CompletableFuture<Verdict> place(@PathVariable long product, @RequestParam(defaultValue = "1") int quantity) {
        return bus.publishForVerdict(new OrderPlaced(product, quantity));
    }

    @EventListener
    void count(OrderPlaced order) {
        sold.merge(order.product(), order.quantity(), Integer::sum);
    }

    @GetMapping("/orders/{product}")
    int sold(@PathVariable long product) {
        return sold.getOrDefault(product, 0);
    }
}
