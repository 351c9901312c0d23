package dev.busbar.bus.transport;

import java.util.concurrent.ThreadFactory;
import org.springframework.scheduling.concurrent.CustomizableThreadFactory;

/** Names Busbar's threads. They are daemons, so none of them keeps an application alive. */
public final class Threads {

    private Threads() {}

    public static ThreadFactory named(String name) {
        CustomizableThreadFactory factory = new CustomizableThreadFactory(name + "-");
        factory.setDaemon(true);
        return factory;
    }
}
