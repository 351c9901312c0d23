package dev.busbar.server.settings;

import java.io.File;
import java.nio.file.Path;
import java.time.Duration;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;

/**
 * The server's general settings.
 *
 * @param dataDir folder for the ledger, the git mirrors and generated secrets
 * @param broker broker that carries the bus
 * @param embedded where the embedded broker listens
 * @param checkInInterval how often nodes check in; one that is silent for three intervals is lost
 * @param pollInterval how often a repository that has had a webhook is fetched anyway
 */
@ConfigurationProperties("busbar")
public record BusbarProperties(
        @DefaultValue("./data") File dataDir,
        @DefaultValue("embedded") Broker broker,
        @DefaultValue Embedded embedded,
        @DefaultValue("10s") Duration checkInInterval,
        @DefaultValue("60s") Duration pollInterval) {

    /** The brokers that the server can use. */
    public enum Broker {
        EMBEDDED,
        RABBIT,
        KAFKA
    }

    /**
     * The embedded broker's socket.
     *
     * @param address address to listen on
     * @param port port to listen on
     */
    public record Embedded(
            @DefaultValue("127.0.0.1") String address,
            @DefaultValue("5672") int port) {}

    /** A file or folder inside the data folder. */
    public Path inDataDir(String name) {
        return dataDir.toPath().resolve(name).toAbsolutePath().normalize();
    }
}
