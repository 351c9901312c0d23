package dev.busbar.bus.message;

import java.util.Set;

/** The names under which Spring Cloud Bus sends its own events. */
public final class StockTypes {

    public static final String REFRESH = "RefreshRemoteApplicationEvent";
    public static final String ACK = "AckRemoteApplicationEvent";
    public static final String ENVIRONMENT = "EnvironmentChangeRemoteApplicationEvent";
    public static final String SHUTDOWN = "ShutdownRemoteApplicationEvent";

    private static final Set<String> ALL = Set.of(REFRESH, ACK, ENVIRONMENT, SHUTDOWN, "UnknownRemoteApplicationEvent");

    private StockTypes() {}

    /** Whether the type belongs to Spring Cloud Bus or to Busbar, and not to an application. */
    public static boolean isReserved(String type) {
        return ALL.contains(type) || type.startsWith("Busbar");
    }
}
