package dev.busbar.client.refresh;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.BeanUtils;
import org.springframework.boot.context.properties.ConfigurationPropertiesBindHandlerAdvisor;
import org.springframework.boot.context.properties.bind.AbstractBindHandler;
import org.springframework.boot.context.properties.bind.BindContext;
import org.springframework.boot.context.properties.bind.BindHandler;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.source.ConfigurationProperty;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName;
import org.springframework.core.env.ConfigurableEnvironment;

/** Keeps the value that a property drew from {@code ${random...}} for as long as the property is written the same. */
final class StableRandoms implements ConfigurationPropertiesBindHandlerAdvisor {

    private final Map<Draw, Object> drawn = new ConcurrentHashMap<>();
    private final ConfigurableEnvironment environment;

    StableRandoms(ConfigurableEnvironment environment) {
        this.environment = environment;
    }

    @Override
    public BindHandler apply(BindHandler parent) {
        return apply(parent, () -> Config.of(environment));
    }

    BindHandler apply(BindHandler parent, Supplier<Config> config) {
        return new AbstractBindHandler(parent) {
            private String owner = "";

            @Override
            public <T> @Nullable Bindable<T> onStart(
                    ConfigurationPropertyName name, Bindable<T> target, BindContext context) {
                if (context.getDepth() == 0) {
                    owner = target.getType().toClass().getName();
                }
                return super.onStart(name, target, context);
            }

            @Override
            public @Nullable Object onSuccess(
                    ConfigurationPropertyName name, Bindable<?> target, BindContext context, Object result) {
                ConfigurationProperty property = context.getConfigurationProperty();
                Object value = result;
                if (property != null
                        && property.getValue() instanceof String text
                        && text.contains("${")
                        && property.getName().equals(name)
                        && BeanUtils.isSimpleValueType(result.getClass())) {
                    String template = config.get().resolve(text, key -> !key.startsWith("random."));
                    if (template.contains("${random.")) {
                        value = drawn.computeIfAbsent(new Draw(owner, name, template), draw -> result);
                    }
                }
                return super.onSuccess(name, target, context, value);
            }
        };
    }

    private record Draw(String owner, ConfigurationPropertyName name, String template) {}
}
