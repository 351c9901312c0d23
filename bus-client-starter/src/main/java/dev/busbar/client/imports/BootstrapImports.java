package dev.busbar.client.imports;

import dev.busbar.bus.checkin.ConfigSet;
import dev.busbar.bus.receipt.Problem;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.cloud.bootstrap.config.BootstrapPropertySource;
import org.springframework.cloud.bootstrap.config.PropertySourceBootstrapConfiguration;
import org.springframework.cloud.bootstrap.config.PropertySourceLocator;
import org.springframework.cloud.bootstrap.config.SimpleBootstrapPropertySource;
import org.springframework.cloud.bootstrap.encrypt.AbstractEnvironmentDecrypt;
import org.springframework.cloud.config.client.ConfigClientProperties;
import org.springframework.cloud.config.client.ConfigClientRequestTemplateFactory;
import org.springframework.cloud.config.client.ConfigServicePropertySourceLocator;
import org.springframework.cloud.util.PropertyUtils;
import org.springframework.context.ApplicationContext;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.EnumerablePropertySource;
import org.springframework.core.env.Environment;
import org.springframework.core.env.PropertySource;
import org.springframework.core.env.SystemEnvironmentPropertySource;
import org.springframework.security.crypto.encrypt.TextEncryptor;
import org.springframework.util.StringUtils;

/** The imports of an application with {@code bootstrap.yml}, which come from locators in its parent context. */
final class BootstrapImports {

    private final List<PropertySourceLocator> locators;
    private final @Nullable ConfigClientProperties server;
    private final @Nullable TextEncryptor encryptor;

    private BootstrapImports(
            List<PropertySourceLocator> locators,
            @Nullable ConfigClientProperties server,
            @Nullable TextEncryptor encryptor) {
        this.encryptor = encryptor;
        this.locators = locators;
        this.server = server;
    }

    static BootstrapImports of(ApplicationContext context) {
        ApplicationContext parent = context.getParent();
        if (parent == null || !PropertyUtils.bootstrapEnabled(context.getEnvironment())) {
            return new BootstrapImports(List.of(), null, null);
        }
        List<PropertySourceLocator> locators = parent.getBeanProvider(PropertySourceLocator.class)
                .orderedStream()
                .toList();
        return new BootstrapImports(
                locators,
                locators.stream().anyMatch(ConfigServicePropertySourceLocator.class::isInstance)
                        ? parent.getBean(ConfigClientProperties.class)
                        : null,
                parent.getBeanProvider(TextEncryptor.class).getIfUnique());
    }

    static boolean owns(PropertySource<?> source) {
        return source.getName().startsWith(PropertySourceBootstrapConfiguration.BOOTSTRAP_PROPERTY_SOURCE_NAME);
    }

    boolean isUsed() {
        return !locators.isEmpty();
    }

    @Nullable
    ServerAddress address() {
        ConfigClientProperties settings = server;
        return settings == null
                ? null
                : new ServerAddress(
                        () -> settings,
                        new ConfigClientRequestTemplateFactory(LogFactory.getLog(getClass()), settings)::create);
    }

    /** The requests that the stock locator makes. */
    List<ConfigSet> sets(Environment environment) {
        if (server == null) {
            return List.of();
        }
        ConfigClientProperties settings = server.override(environment);
        String[] profiles = environment.getActiveProfiles().length > 0
                ? environment.getActiveProfiles()
                : environment.getDefaultProfiles();
        return GivenContent.requests(
                settings,
                StringUtils.hasText(settings.getProfile()) ? settings.getProfile() : String.join(",", profiles),
                false);
    }

    /** Asks the locators again, and puts what they find in the place of what they found before. */
    List<PropertySource<?>> reload(
            List<PropertySource<?>> sources,
            Function<List<PropertySource<?>>, ConfigurableEnvironment> environmentOf,
            Load load) {
        if (!isUsed()) {
            return sources;
        }
        List<PropertySource<?>> result = new ArrayList<>(sources);
        int position = IntStream.range(0, result.size())
                .filter(i -> owns(sources.get(i)))
                .findFirst()
                .orElse(0);
        result.removeIf(BootstrapImports::owns);
        ConfigurableEnvironment environment = environmentOf.apply(result);
        for (PropertySourceLocator locator : locators) {
            Collection<PropertySource<?>> found = locator.locateCollection(environment);
            if (found.isEmpty() && locator instanceof ConfigServicePropertySourceLocator) {
                load.fail(Problem.of("the config server could not be read"), true);
            }
            for (PropertySource<?> source : found) {
                result.add(
                        position++,
                        source instanceof EnumerablePropertySource<?> keys
                                ? new BootstrapPropertySource<>(keys)
                                : new SimpleBootstrapPropertySource<>(source));
            }
        }
        Map<String, Object> decrypted = new Decryption().of(environmentOf.apply(result));
        if (!decrypted.isEmpty()) {
            result.add(0, new SystemEnvironmentPropertySource(Reload.DECRYPTED, decrypted));
        }
        return result;
    }

    /** The stock decryption of {@code {cipher}} values on the node, with the key from the parent context. */
    private final class Decryption extends AbstractEnvironmentDecrypt {

        Map<String, Object> of(ConfigurableEnvironment environment) {
            return encryptor == null ? Map.of() : decrypt(encryptor, environment.getPropertySources());
        }
    }
}
