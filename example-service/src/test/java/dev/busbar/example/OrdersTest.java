package dev.busbar.example;

import static org.assertj.core.api.Assertions.assertThat;

import dev.busbar.bus.receipt.Outcome;
import dev.busbar.client.Verdict;
import dev.busbar.client.events.TestBus;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.test.context.TestPropertySource;
import org.springframework.test.context.junit.jupiter.SpringJUnitConfig;

/** A publisher and a listener under test, with no broker and no server. */
@SpringJUnitConfig({Orders.class, TestBus.class})
@TestPropertySource(properties = "spring.application.name=orders")
class OrdersTest {

    @Autowired
    Orders orders;

    @Autowired
    TestBus bus;

    @BeforeEach
    void forgetEarlierEvents() {
        bus.reset();
    }

    @Test
    void anOrderIsPublishedAndCounted() {
        Verdict verdict = orders.place(7, 2).join();

        assertThat(bus.published()).containsExactly(new TestBus.Published(new OrderPlaced(7, 2), "orders:**"));
        assertThat(verdict.count(Outcome.APPLIED)).isOne();
        assertThat(orders.sold(7)).isEqualTo(2);
    }

    @Test
    void anOrderForAnotherApplicationIsNotCounted() {
        bus.to("billing").publish(new OrderPlaced(8, 1));

        assertThat(orders.sold(8)).isZero();
    }
}
