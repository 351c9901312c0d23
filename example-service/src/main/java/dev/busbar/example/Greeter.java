package dev.busbar.example;

import org.springframework.beans.factory.annotation.Value;
import org.springframework.cloud.context.config.annotation.RefreshScope;
import org.springframework.stereotype.Component;

/** Rebuilt whenever {@code shop.greeting} changes. */
@Component
@RefreshScope
class Greeter {

    private final String greeting;

    Greeter(@Value("${shop.greeting}") String greeting) {
        this.greeting = greeting;
    }

    public String greet() {
        return greeting;
    }
}
