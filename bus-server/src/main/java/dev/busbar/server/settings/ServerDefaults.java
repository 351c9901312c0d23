package dev.busbar.server.settings;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.springframework.boot.EnvironmentPostProcessor;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.jdbc.autoconfigure.DataSourceAutoConfiguration;
import org.springframework.cloud.bus.BusAutoConfiguration;
import org.springframework.cloud.bus.BusRefreshAutoConfiguration;
import org.springframework.cloud.bus.BusShutdownAutoConfiguration;
import org.springframework.cloud.bus.jackson.BusJacksonAutoConfiguration;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.MapPropertySource;
import org.springframework.core.env.Profiles;
import org.springframework.util.StringUtils;

/** Derives the settings of Spring's own components from Busbar's, before any bean exists. */
final class ServerDefaults implements EnvironmentPostProcessor {

    private static final String NODE_TOKEN = "busbar.security.node-token";
    private static final String GIT = "spring.cloud.config.server.git.";
    private static final Map<String, String> SECRET_FILES = Map.of(
            "busbar.security.admin-token",
            "admin-token",
            NODE_TOKEN,
            "node-token",
            "busbar.webhook.secret",
            "webhook-secret");

    /** The profiles with which Spring Cloud Config selects a back end other than git. */
    private static final Profiles STOCK_BACK_ENDS = Profiles.of(
            "native",
            "jdbc",
            "vault",
            "composite",
            "redis",
            "mongodb",
            "subversion",
            "credhub",
            "gcs",
            "awss3",
            "awsparamstore",
            "awssecretsmanager",
            "secret-manager",
            "parameter-manager");

    @Override
    public void postProcessEnvironment(ConfigurableEnvironment environment, SpringApplication application) {
        if (!environment.getProperty("spring.cloud.bus.enabled", Boolean.class, true)) {
            throw new SettingsException(
                    "spring.cloud.bus.enabled is false, and the server cannot run without the bus.",
                    "Remove the setting. With no broker of your own, the embedded one is used.",
                    null);
        }
        BusbarProperties settings = Binder.get(environment).bindOrCreate("busbar", BusbarProperties.class);
        Map<String, Object> defaults = new HashMap<>();
        Map<String, Object> overrides = new HashMap<>();
        SECRET_FILES.forEach((setting, file) -> {
            if (!StringUtils.hasText(environment.getProperty(setting))) {
                overrides.put(setting, SecretFiles.readOrCreate(settings.inDataDir(file)));
            }
        });
        chooseBackEnd(environment, settings, defaults);
        chooseBroker(settings, defaults, overrides);
        List<String> excluded = new ArrayList<>(Binder.get(environment)
                .bind("spring.autoconfigure.exclude", Bindable.listOf(String.class))
                .orElse(List.of()));
        if (!environment.containsProperty("spring.datasource.url")) {
            excluded.add(DataSourceAutoConfiguration.class.getName());
        }
        // Busbar's own endpoints and listener take the place of these.
        Stream.of(
                        BusAutoConfiguration.class,
                        BusRefreshAutoConfiguration.class,
                        BusShutdownAutoConfiguration.class,
                        BusJacksonAutoConfiguration.class)
                .forEach(stock -> excluded.add(stock.getName()));
        overrides.put("spring.autoconfigure.exclude", String.join(",", excluded));
        environment.getPropertySources().addFirst(new MapPropertySource("busbarServerOverrides", overrides));
        environment.getPropertySources().addLast(new MapPropertySource("busbarServerDefaults", defaults));
    }

    private static void chooseBackEnd(
            ConfigurableEnvironment environment, BusbarProperties settings, Map<String, Object> defaults) {
        // A snapshot is one repository's tree, so submodules need the stock checkout.
        boolean snapshots = !environment.acceptsProfiles(STOCK_BACK_ENDS)
                && !environment.getProperty(GIT + "clone-submodules", Boolean.class, false);
        defaults.put(ConditionalOnSnapshots.SETTING, snapshots);
        if (snapshots) {
            defaults.put(
                    GIT + "uri", Path.of("config-repo").toAbsolutePath().toUri().toString());
            defaults.put(GIT + "basedir", settings.inDataDir("mirrors").toString());
            defaults.put("spring.cloud.config.server.default-repository.enabled", false);
            defaults.put("spring.cloud.config.server.health.enabled", false);
        }
    }

    private static void chooseBroker(
            BusbarProperties settings, Map<String, Object> defaults, Map<String, Object> overrides) {
        boolean kafka = settings.broker() == BusbarProperties.Broker.KAFKA;
        defaults.put("spring.cloud.stream.default-binder", kafka ? "kafka" : "rabbit");
        defaults.put("management.health.rabbit.enabled", !kafka);
        if (settings.broker() == BusbarProperties.Broker.EMBEDDED) {
            String address = settings.embedded().address();
            overrides.put(
                    "spring.rabbitmq.addresses",
                    (address.equals("0.0.0.0") ? "127.0.0.1" : address) + ":"
                            + settings.embedded().port());
            overrides.put("spring.rabbitmq.username", "node");
            overrides.put("spring.rabbitmq.password", "${" + NODE_TOKEN + "}");
        }
    }
}
