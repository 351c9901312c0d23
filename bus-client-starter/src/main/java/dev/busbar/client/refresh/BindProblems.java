package dev.busbar.client.refresh;

import dev.busbar.bus.receipt.Problem;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.BeanInstantiationException;
import org.springframework.boot.context.properties.bind.AbstractBindHandler;
import org.springframework.boot.context.properties.bind.BindContext;
import org.springframework.boot.context.properties.bind.BindHandler;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.DataObjectPropertyName;
import org.springframework.boot.context.properties.bind.UnboundConfigurationPropertiesException;
import org.springframework.boot.context.properties.bind.validation.BindValidationException;
import org.springframework.boot.context.properties.source.ConfigurationProperty;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName;
import org.springframework.boot.origin.Origin;
import org.springframework.core.ResolvableType;
import org.springframework.core.convert.ConversionException;
import org.springframework.util.PlaceholderResolutionException;
import org.springframework.validation.FieldError;
import org.springframework.validation.ObjectError;

/** Lets a binding run past its faults, and describes each one without its value. */
final class BindProblems extends AbstractBindHandler {

    private final List<Problem> problems = new ArrayList<>();
    private final Set<String> failed = new HashSet<>();
    private final Set<String> names = new HashSet<>();
    private final List<ConfigurationProperty> bound = new ArrayList<>();

    private final Set<ConfigurationPropertyName> refused;

    /** Creates a handler that skips the {@code refused} properties, and adds to them those that a setter refuses. */
    BindProblems(BindHandler parent, Set<ConfigurationPropertyName> refused) {
        super(parent);
        this.refused = refused;
    }

    List<Problem> problems() {
        return problems;
    }

    /** The uniform names of the target's own properties, set or not. */
    Set<String> names() {
        return names;
    }

    /** The entries that were bound. */
    List<ConfigurationProperty> bound() {
        return bound;
    }

    static String notConvertible(ResolvableType type) {
        return "cannot be converted to " + type.toString().replaceAll("[\\w.]+[.$]", "");
    }

    @Override
    public <T> @Nullable Bindable<T> onStart(ConfigurationPropertyName name, Bindable<T> target, BindContext context) {
        if (context.getDepth() == 1) {
            names.add(Keys.uniform(name.toString()));
        }
        return refused.contains(name) ? null : super.onStart(name, target, context);
    }

    @Override
    public @Nullable Object onSuccess(
            ConfigurationPropertyName name, Bindable<?> target, BindContext context, Object result) {
        ConfigurationProperty property = context.getConfigurationProperty();
        if (property != null && property.getName().equals(name)) {
            bound.add(property);
        }
        return super.onSuccess(name, target, context, result);
    }

    @Override
    public @Nullable Object onFailure(
            ConfigurationPropertyName name, Bindable<?> target, BindContext context, Exception error) {
        try {
            return super.onFailure(name, target, context, error);
        } catch (Exception fault) {
            describe(name, target, context, fault);
            return null;
        }
    }

    private void describe(ConfigurationPropertyName name, Bindable<?> target, BindContext context, Exception fault) {
        boolean knockOn = failed.contains(Keys.uniform(name.toString()));
        ConfigurationProperty property = context.getConfigurationProperty();
        if (fault instanceof BindValidationException invalid) {
            invalid.getValidationErrors()
                    .forEach(error -> violation(invalid.getValidationErrors().getName(), error));
        } else if (fault instanceof UnboundConfigurationPropertiesException unbound) {
            boolean list = target.getType().isArray()
                    || Collection.class.isAssignableFrom(target.getType().toClass());
            if (list && knockOn) {
                bindRemainingItems(name, target, context, unbound);
            } else {
                unbound.getUnboundProperties()
                        .forEach(left -> add(left, list ? "follows a gap in its list" : "is not a known property"));
            }
        } else if (knockOn) {
            return;
        } else if (property != null && property.getName().equals(name)) {
            add(
                    property,
                    fault instanceof PlaceholderResolutionException
                            ? "has a placeholder that cannot be resolved"
                            : notConvertible(target.getType()));
        } else if (property != null
                && name.isAncestorOf(property.getName())
                && !(fault instanceof BeanInstantiationException)
                && !(fault instanceof ConversionException)) {
            // The value was converted, and then a setter refused it.
            refused.add(property.getName());
            add(property, Problem.thrown("its setter", fault).reason());
        } else {
            add(
                    name.toString(),
                    Problem.thrown("binding to " + target.getType().toClass().getSimpleName(), fault)
                            .reason(),
                    null);
        }
    }

    /** The binder gives a list up at its first bad item. */
    private void bindRemainingItems(
            ConfigurationPropertyName name,
            Bindable<?> target,
            BindContext context,
            UnboundConfigurationPropertiesException unbound) {
        ResolvableType type = target.getType();
        Bindable<?> item = Bindable.of(
                type.isArray() ? type.getComponentType() : type.asCollection().getGeneric());
        for (ConfigurationProperty left : unbound.getUnboundProperties()) {
            BindProblems more = new BindProblems(BindHandler.DEFAULT, refused);
            context.getBinder().bind(left.getName().chop(name.getNumberOfElements() + 1), item, more);
            problems.addAll(more.problems);
        }
    }

    /** A constraint's message can quote the value, so only its name is given. */
    private void violation(ConfigurationPropertyName owner, ObjectError error) {
        String key = owner.toString();
        if (error instanceof FieldError field) {
            key = (key.isEmpty() ? "" : key + ".") + DataObjectPropertyName.toDashedForm(field.getField());
        }
        add(key, "violates the constraint " + error.getCode(), null);
    }

    private void add(ConfigurationProperty property, String reason) {
        add(property.getName().toString(), reason, Config.describe(Origin.from(property)));
    }

    private void add(String key, String reason, @Nullable String source) {
        failed.addAll(Keys.lineage(key));
        problems.add(new Problem(key.isEmpty() ? null : key, reason, source));
    }
}
