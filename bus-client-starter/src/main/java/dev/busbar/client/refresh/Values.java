package dev.busbar.client.refresh;

import dev.busbar.bus.receipt.Problem;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.TypeMismatchException;
import org.springframework.beans.factory.BeanExpressionException;
import org.springframework.beans.factory.ObjectFactory;
import org.springframework.beans.factory.config.BeanExpressionContext;
import org.springframework.beans.factory.config.BeanExpressionResolver;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.beans.factory.config.DependencyDescriptor;
import org.springframework.core.ResolvableType;
import org.springframework.core.convert.TypeDescriptor;
import org.springframework.expression.ParseException;
import org.springframework.util.PlaceholderResolutionException;
import org.springframework.util.PropertyPlaceholderHelper;
import org.springframework.util.ReflectionUtils;

/** Resolves and converts {@code @Value}s against a candidate config. */
final class Values {

    private static final PropertyPlaceholderHelper STRICT = new PropertyPlaceholderHelper("${", "}", ":", '\\', false);

    private final ConfigurableListableBeanFactory beanFactory;
    private final CandidateBinder binder;

    Values(ConfigurableListableBeanFactory beanFactory, CandidateBinder binder) {
        this.beanFactory = beanFactory;
        this.binder = binder;
    }

    /** Rejects the attempt for each value that the change reaches and that the bean could not be given. */
    void check(String beanName, InjectionPoints points, Attempt attempt) {
        for (InjectionPoints.ValuePoint point : points.values()) {
            Lookup lookup = new Lookup(beanName, point, attempt);
            if (lookup.changedKey != null) {
                lookup.convert(true, value -> {});
            }
        }
    }

    /** Sets the {@code @Value} fields and setters of a copy of a properties bean. */
    void inject(String beanName, Object copy, Attempt attempt) {
        for (InjectionPoints.ValuePoint point :
                InjectionPoints.membersOf(copy.getClass()).values()) {
            Lookup lookup = new Lookup(beanName, point, attempt);
            if (lookup.random && lookup.changedKey == null) {
                continue;
            }
            lookup.convert(false, value -> {
                if (point.target().getMember() instanceof Field field) {
                    ReflectionUtils.makeAccessible(field);
                    ReflectionUtils.setField(field, copy, value);
                } else if (point.target().getMember() instanceof Method setter && setter.getParameterCount() == 1) {
                    ReflectionUtils.makeAccessible(setter);
                    ReflectionUtils.invokeMethod(setter, copy, value);
                }
            });
        }
    }

    /** One {@code @Value} with its placeholders resolved. Only a fault that a changed key has a part in is reported. */
    private final class Lookup {

        private final String beanName;
        private final InjectionPoints.ValuePoint point;
        private final Attempt attempt;
        private final Config config;
        private @Nullable String text;
        private @Nullable String changedKey;
        private @Nullable String deletedKey;
        private boolean random;

        Lookup(String beanName, InjectionPoints.ValuePoint point, Attempt attempt) {
            this.beanName = beanName;
            this.point = point;
            this.attempt = attempt;
            this.config = binder.complete(attempt.config());
            try {
                text = STRICT.replacePlaceholders(point.expression(), this::valueOf);
            } catch (PlaceholderResolutionException unresolved) {
                text = null;
            }
        }

        /** @param builtLater whether the real build will judge an expression, with the beans as they are then */
        void convert(boolean builtLater, Consumer<@Nullable Object> receiver) {
            DependencyDescriptor target = point.target();
            if (ObjectFactory.class.isAssignableFrom(target.getDependencyType())) {
                return;
            }
            if (text == null) {
                rejectUnresolved();
                return;
            }
            boolean optional = target.getDependencyType() == Optional.class;
            ResolvableType type = optional ? target.getResolvableType().getGeneric() : target.getResolvableType();
            try {
                BeanExpressionResolver expressions = beanFactory.getBeanExpressionResolver();
                Object value = expressions == null
                        ? text
                        : expressions.evaluate(text, new BeanExpressionContext(beanFactory, null));
                Object converted = beanFactory
                        .getTypeConverter()
                        .convertIfNecessary(
                                value, type.toClass(), new TypeDescriptor(type, null, target.getAnnotations()));
                receiver.accept(optional ? Optional.ofNullable(converted) : converted);
            } catch (TypeMismatchException mismatch) {
                if (!(builtLater && text.contains("#{"))) {
                    reject(BindProblems.notConvertible(type));
                }
            } catch (BeanExpressionException broken) {
                // Evaluation can fail because the beans still have their old values, so only the real run judges it.
                if (broken.getCause() instanceof ParseException) {
                    reject("is not a valid expression");
                }
            }
        }

        private @Nullable String valueOf(String name) {
            String value = config.text(name);
            random |= name.startsWith("random.");
            boolean changed = attempt.change().reaches(Keys.uniform(name));
            deletedKey = changed && value == null ? name : null;
            if (changed && changedKey == null) {
                changedKey = name;
            }
            return value;
        }

        private void rejectUnresolved() {
            try {
                // An application can choose to leave such placeholders in the text.
                beanFactory.resolveEmbeddedValue("${busbar.no-such-key}");
            } catch (PlaceholderResolutionException strict) {
                if (deletedKey != null) {
                    attempt.reject(new Problem(deletedKey, "is required", "bean '" + beanName + "'"));
                } else {
                    reject("has a placeholder that cannot be resolved");
                }
            }
        }

        private void reject(String reason) {
            if (changedKey != null) {
                attempt.reject(new Problem(changedKey, reason, null));
            }
        }
    }
}
