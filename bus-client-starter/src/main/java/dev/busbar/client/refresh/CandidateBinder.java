package dev.busbar.client.refresh;

import static java.util.Objects.requireNonNull;

import dev.busbar.bus.receipt.Problem;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.context.properties.BoundConfigurationProperties;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.ConfigurationPropertiesBindHandlerAdvisor;
import org.springframework.boot.context.properties.ConfigurationPropertiesBinding;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.boot.context.properties.bind.AbstractBindHandler;
import org.springframework.boot.context.properties.bind.BindContext;
import org.springframework.boot.context.properties.bind.BindHandler;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.bind.handler.IgnoreErrorsBindHandler;
import org.springframework.boot.context.properties.bind.handler.IgnoreTopLevelConverterNotFoundBindHandler;
import org.springframework.boot.context.properties.bind.handler.NoUnboundElementsBindHandler;
import org.springframework.boot.context.properties.bind.validation.ValidationBindHandler;
import org.springframework.boot.context.properties.source.ConfigurationProperty;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName;
import org.springframework.boot.context.properties.source.ConfigurationPropertySource;
import org.springframework.boot.context.properties.source.ConfigurationPropertyState;
import org.springframework.boot.context.properties.source.UnboundElementsSourceFilter;
import org.springframework.boot.convert.ApplicationConversionService;
import org.springframework.boot.validation.MessageInterpolatorFactory;
import org.springframework.context.ApplicationContext;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.support.PropertySourcesPlaceholderConfigurer;
import org.springframework.core.ResolvableType;
import org.springframework.core.annotation.AnnotationUtils;
import org.springframework.core.annotation.MergedAnnotations;
import org.springframework.core.convert.ConversionService;
import org.springframework.core.env.Environment;
import org.springframework.core.env.PropertySource;
import org.springframework.format.support.FormattingConversionService;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;
import org.springframework.util.function.SingletonSupplier;
import org.springframework.validation.Validator;
import org.springframework.validation.annotation.Validated;
import org.springframework.validation.beanvalidation.OptionalValidatorFactoryBean;

/**
 * Binds {@code @ConfigurationProperties} from a config that need not be live, with the converters, validators and
 * advisors that Boot uses at start-up. Boot's own binder is tied to the live environment.
 */
final class CandidateBinder {

    private static final @Nullable Method PUBLISH =
            ReflectionUtils.findMethod(BoundConfigurationProperties.class, "add", ConfigurationProperty.class);

    private final ConfigurableApplicationContext context;
    private final SingletonSupplier<Tools> tools = SingletonSupplier.of(this::findTools);
    private final SingletonSupplier<Validator> constraints;

    CandidateBinder(ConfigurableApplicationContext context) {
        this.context = context;
        this.constraints = SingletonSupplier.of(() -> BeanValidation.validator(context));
    }

    /** The target for a class that carries the annotation itself, or null if it does not. */
    static @Nullable Bindable<Object> targetFor(Class<?> type) {
        var properties = AnnotationUtils.findAnnotation(type, ConfigurationProperties.class);
        var validated = AnnotationUtils.findAnnotation(type, Validated.class);
        if (properties == null) {
            return null;
        }
        Bindable<Object> target = Bindable.of(ResolvableType.forClass(type));
        return validated == null ? target.withAnnotations(properties) : target.withAnnotations(properties, validated);
    }

    static ConfigurationProperties annotationOf(Bindable<?> target) {
        return requireNonNull(target.getAnnotation(ConfigurationProperties.class));
    }

    /** The config, with any further sources that a placeholder configurer brings. */
    Config complete(Config config) {
        Tools found = tools.obtain();
        if (found.first().isEmpty() && found.last().isEmpty()) {
            return config;
        }
        List<PropertySource<?>> all = new ArrayList<>(found.first());
        all.addAll(config.sources());
        all.addAll(found.last());
        return config.with(all);
    }

    /** Fills in the target's value, or makes one if it has none. */
    Binding bind(Bindable<Object> target, Config candidate) {
        Config config = complete(candidate);
        ConfigurationProperties annotation = annotationOf(target);
        ConfigurationPropertyName prefix = ConfigurationPropertyName.of(annotation.prefix());
        // The binder asks every source about every property, so those with nothing to say are left out.
        List<ConfigurationPropertySource> sources = new ArrayList<>(config.relaxed());
        sources.removeIf(source -> !prefix.isEmpty()
                && source.containsDescendantOf(prefix) == ConfigurationPropertyState.ABSENT
                && source.getConfigurationProperty(prefix) == null);
        Binder binder = new Binder(
                sources,
                value -> value instanceof String text && text.contains("${") ? config.resolve(text, Change.ALL) : value,
                tools.obtain().conversions(),
                context.getBeanFactory()::copyRegisteredEditorsTo,
                null,
                null);
        Set<ConfigurationPropertyName> refused = new HashSet<>();
        List<Problem> problems = new ArrayList<>();
        Supplier<Object> existing = target.getValue();
        while (true) {
            int known = refused.size();
            BindProblems handler = new BindProblems(handler(target, annotation, config), refused);
            Object value = existing == null
                    ? binder.bindOrCreate(prefix, target, handler)
                    : binder.bind(prefix, target, handler).orElseGet(existing);
            problems.addAll(handler.problems());
            // A setter that throws ends the binding of its object, so the faults behind it need another pass.
            if (refused.size() == known) {
                Object result = existing == null ? value : existing.get();
                return new Binding(problems.isEmpty() ? result : null, problems, handler.names(), handler.bound());
            }
        }
    }

    /** Tells {@code /actuator/configprops} where the new values come from. Boot has no public way to do it. */
    void publish(Binding binding) {
        BoundConfigurationProperties bound = BoundConfigurationProperties.get(context);
        if (bound != null && PUBLISH != null && PUBLISH.trySetAccessible()) {
            for (ConfigurationProperty property : binding.entries()) {
                ReflectionUtils.invokeMethod(PUBLISH, bound, property);
            }
        }
    }

    private BindHandler handler(Bindable<?> target, ConfigurationProperties annotation, Config config) {
        BindHandler handler = new NoScalarForProperties(new IgnoreTopLevelConverterNotFoundBindHandler());
        if (annotation.ignoreInvalidFields()) {
            handler = new IgnoreErrorsBindHandler(handler);
        }
        if (!annotation.ignoreUnknownFields()) {
            handler = new NoUnboundElementsBindHandler(handler, new UnboundElementsSourceFilter());
        }
        Validator[] validators = validators(target);
        if (validators.length > 0) {
            handler = new ValidationBindHandler(handler, validators);
        }
        for (ConfigurationPropertiesBindHandlerAdvisor advisor : tools.obtain().advisors()) {
            handler = advisor instanceof StableRandoms randoms
                    ? randoms.apply(handler, () -> config)
                    : advisor.apply(handler);
        }
        return handler;
    }

    private Validator[] validators(Bindable<?> target) {
        List<Validator> validators = new ArrayList<>();
        Class<?> type = target.getType().toClass();
        if (context.containsBean(EnableConfigurationProperties.VALIDATOR_BEAN_NAME)) {
            validators.add(context.getBean(EnableConfigurationProperties.VALIDATOR_BEAN_NAME, Validator.class));
        }
        if (target.getAnnotation(Validated.class) != null
                && ClassUtils.isPresent("jakarta.validation.Validator", context.getClassLoader())) {
            validators.add(Validator.forType(type, constraints.obtain()::validate));
        }
        if (target.getValue() != null && target.getValue().get() instanceof Validator self) {
            validators.add(self);
        } else if (Validator.class.isAssignableFrom(type)) {
            validators.add(Validator.forType(type, (value, errors) -> ((Validator) value).validate(value, errors)));
        }
        return validators.toArray(Validator[]::new);
    }

    private Tools findTools() {
        List<PropertySource<?>> first = new ArrayList<>();
        List<PropertySource<?>> last = new ArrayList<>();
        var configurers = context.getBeansOfType(PropertySourcesPlaceholderConfigurer.class, false, false);
        if (configurers.size() == 1) {
            List<PropertySource<?>> side = first;
            for (PropertySource<?> source :
                    configurers.values().iterator().next().getAppliedPropertySources()) {
                if (source.getSource() instanceof Environment) {
                    side = last;
                } else if (!(source.getSource() instanceof Map<?, ?> map && map.isEmpty())) {
                    side.add(source);
                }
            }
        }
        return new Tools(
                conversions(),
                context.getBeanProvider(ConfigurationPropertiesBindHandlerAdvisor.class)
                        .orderedStream()
                        .toList(),
                first,
                last);
    }

    private List<ConversionService> conversions() {
        String own = ConfigurableApplicationContext.CONVERSION_SERVICE_BEAN_NAME;
        if (context.containsBean(own) && context.isTypeMatch(own, ConversionService.class)) {
            return List.of(context.getBean(own, ConversionService.class));
        }
        ConfigurableListableBeanFactory beanFactory = context.getBeanFactory();
        List<ConversionService> services = new ArrayList<>();
        FormattingConversionService fromBeans = new FormattingConversionService();
        if (!ApplicationConversionService.addBeans(fromBeans, beanFactory, ConfigurationPropertiesBinding.VALUE)
                .isEmpty()) {
            ApplicationConversionService complete = new ApplicationConversionService();
            ApplicationConversionService.addBeans(complete, beanFactory, ConfigurationPropertiesBinding.VALUE);
            services.add(complete);
        }
        if (beanFactory.getConversionService() != null) {
            services.add(beanFactory.getConversionService());
        }
        return services;
    }

    /**
     * The result of one binding.
     *
     * @param value the bound object, or null if there are problems
     * @param names the uniform names of the object's own properties
     * @param entries the config entries that went into it
     */
    record Binding(
            @Nullable Object value, List<Problem> problems, Set<String> names, List<ConfigurationProperty> entries) {}

    private record Tools(
            List<ConversionService> conversions,
            List<ConfigurationPropertiesBindHandlerAdvisor> advisors,
            List<PropertySource<?>> first,
            List<PropertySource<?>> last) {}

    /** As at start-up, a plain value at the prefix is not converted to the properties type. */
    private static final class NoScalarForProperties extends AbstractBindHandler {

        NoScalarForProperties(BindHandler parent) {
            super(parent);
        }

        @Override
        public <T> Bindable<T> onStart(ConfigurationPropertyName name, Bindable<T> target, BindContext context) {
            Class<?> type = target.getType().toClass();
            boolean properties =
                    !Shape.isJdk(type) && MergedAnnotations.from(type).isPresent(ConfigurationProperties.class);
            return properties ? target.withBindRestrictions(Bindable.BindRestriction.NO_DIRECT_PROPERTY) : target;
        }
    }

    /** Kept apart, since Bean Validation is optional. */
    private static final class BeanValidation {

        static Validator validator(ApplicationContext context) {
            // A validator takes long to build, so the one that Boot has configured is used if it is there.
            if (context.containsBean("defaultValidator")
                    && context.getBean("defaultValidator") instanceof Validator shared) {
                return shared;
            }
            OptionalValidatorFactoryBean own = new OptionalValidatorFactoryBean();
            own.setApplicationContext(context);
            own.setMessageInterpolator(new MessageInterpolatorFactory(context).getObject());
            own.afterPropertiesSet();
            return own;
        }
    }
}
