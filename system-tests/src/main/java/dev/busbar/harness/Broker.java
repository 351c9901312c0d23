package dev.busbar.harness;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/**
 * A broker of its own.
 *
 * @param kind the value of {@code busbar.broker}
 * @param settings what a Spring application needs in order to use it
 */
public record Broker(String kind, Child process, List<String> settings) implements AutoCloseable {

    public static boolean hasRabbit() {
        return Project.program("rabbitmq-server").isPresent();
    }

    public static List<String> amqpSettings(int port, String user, String password) {
        return List.of(
                "--spring.cloud.stream.default-binder=rabbit",
                "--spring.rabbitmq.host=127.0.0.1",
                "--spring.rabbitmq.port=" + port,
                "--spring.amqp.port=" + port,
                "--spring.rabbitmq.username=" + user,
                "--spring.rabbitmq.password=" + password);
    }

    public static Broker rabbit(Path folder) {
        int port = Io.freePort();
        // Debian's command on the PATH is a wrapper that switches to the system's own instance.
        Path inner = Path.of("/usr/lib/rabbitmq/bin/rabbitmq-server");
        Path program = Files.isExecutable(inner)
                ? inner
                : Project.program("rabbitmq-server").orElseThrow();
        Path config = Io.write(folder.resolve("rabbitmq.conf"), "listeners.tcp.default = 127.0.0.1:" + port + "\n");
        String epmdPort = String.valueOf(Io.freePort());
        // Erlang would otherwise start its port mapper as a daemon that outlives the broker.
        Child process = Child.start(
                folder,
                Map.of(
                        "HOME", folder.toString(),
                        "ERL_EPMD_PORT", epmdPort,
                        "RABBITMQ_NODENAME", "busbar" + port + "@localhost",
                        "RABBITMQ_DIST_PORT", String.valueOf(Io.freePort()),
                        "RABBITMQ_SERVER_ADDITIONAL_ERL_ARGS", "-kernel inet_dist_use_interface {127,0,0,1}",
                        "RABBITMQ_CONFIG_FILE", config.toString(),
                        "RABBITMQ_ENABLED_PLUGINS_FILE",
                                Io.write(folder.resolve("plugins"), "[].").toString(),
                        "RABBITMQ_MNESIA_BASE", folder.resolve("data").toString(),
                        "RABBITMQ_LOG_BASE", folder.toString()),
                List.of("sh", "-c", "epmd -address 127.0.0.1 & \"$0\"; kill $!", program.toString()));
        process.await("RabbitMQ", () -> Io.accepts(port));
        return new Broker("rabbit", process, amqpSettings(port, "guest", "guest"));
    }

    public static Broker kafka(Path folder) {
        int port = Io.freePort();
        int controller = Io.freePort();
        String config = Io.write(folder.resolve("server.properties"), """
                process.roles=broker,controller
                node.id=1
                controller.quorum.voters=1@127.0.0.1:%2$d
                listeners=PLAINTEXT://127.0.0.1:%1$d,CONTROLLER://127.0.0.1:%2$d
                controller.listener.names=CONTROLLER
                log.dirs=data
                offsets.topic.num.partitions=1
                offsets.topic.replication.factor=1
                """.formatted(port, controller))
                .toString();
        List<String> options = List.of("-Xmx512m", "-cp", Stack.CURRENT.resolve("kafka"));
        Child format = Child.java(
                folder,
                Map.of(),
                options,
                List.of("kafka.tools.StorageTool", "format", "-t", "YnVzYmFyLXRlc3QtYnJvaw", "-c", config));
        if (format.awaitExit() != 0) {
            throw new IllegalStateException(format.log());
        }
        Child process = Child.java(folder, Map.of(), options, List.of("kafka.Kafka", config));
        process.await("Kafka", () -> Io.accepts(port));
        return new Broker(
                "kafka",
                process,
                List.of(
                        "--spring.cloud.stream.default-binder=kafka",
                        "--spring.kafka.bootstrap-servers=127.0.0.1:" + port,
                        "--management.health.rabbit.enabled=false"));
    }

    @Override
    public void close() {
        process.close();
    }
}
