package dev.busbar.client.refresh;

import static java.util.Objects.requireNonNullElse;

import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.List;
import org.springframework.beans.factory.BeanInitializationException;
import org.springframework.beans.factory.DisposableBean;
import org.springframework.beans.factory.InitializingBean;
import org.springframework.beans.factory.annotation.InitDestroyAnnotationBeanPostProcessor;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.beans.factory.support.AbstractBeanFactory;
import org.springframework.beans.factory.support.RootBeanDefinition;
import org.springframework.cloud.context.properties.ConfigurationPropertiesBeans;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.util.ReflectionUtils;

/** Runs a properties bean's init and destroy callbacks, without the binding that the container would put between. */
final class Callbacks {

    private final ConfigurableListableBeanFactory beanFactory;

    Callbacks(ConfigurableListableBeanFactory beanFactory) {
        this.beanFactory = beanFactory;
    }

    /** Whether the bean has something to release, so that a copy of it must not be started. */
    boolean hasDestroyCallback(Object bean) {
        return bean instanceof DisposableBean
                || processors().stream()
                        .anyMatch(processor -> processor instanceof InitDestroyAnnotationBeanPostProcessor annotations
                                && annotations.requiresDestruction(bean));
    }

    /** Whether a class has both an init and a destroy callback, as one that registers itself somewhere does. */
    static boolean arePaired(Class<?> type) {
        return (InitializingBean.class.isAssignableFrom(type) || hasMethod(type, "jakarta.annotation.PostConstruct"))
                && (DisposableBean.class.isAssignableFrom(type) || hasMethod(type, "jakarta.annotation.PreDestroy"));
    }

    private static boolean hasMethod(Class<?> type, String annotation) {
        return Arrays.stream(ReflectionUtils.getAllDeclaredMethods(type))
                .anyMatch(method -> AnnotatedElementUtils.isAnnotated(method, annotation));
    }

    void initialize(Object bean, String name) {
        boolean pastBinding = false;
        for (BeanPostProcessor processor : processors()) {
            // Spring Cloud's registry would take a copy for the bean itself.
            if (pastBinding && !(processor instanceof ConfigurationPropertiesBeans)) {
                processor.postProcessBeforeInitialization(bean, name);
            }
            pastBinding |= processor instanceof PropertiesBeans.AfterBinding;
        }
        try {
            if (bean instanceof InitializingBean initializing) {
                initializing.afterPropertiesSet();
            }
        } catch (Exception e) {
            throw new BeanInitializationException(name, e);
        }
        if (beanFactory.getMergedBeanDefinition(name) instanceof RootBeanDefinition definition) {
            for (String methodName : requireNonNullElse(definition.getInitMethodNames(), new String[0])) {
                Method method = ReflectionUtils.findMethod(bean.getClass(), methodName);
                if (method != null) {
                    ReflectionUtils.makeAccessible(method);
                    ReflectionUtils.invokeMethod(method, bean);
                }
            }
        }
    }

    void destroy(Object bean, String name) {
        for (BeanPostProcessor processor : processors()) {
            if (processor instanceof InitDestroyAnnotationBeanPostProcessor annotations) {
                annotations.postProcessBeforeDestruction(bean, name);
            }
        }
        try {
            if (bean instanceof DisposableBean disposable) {
                disposable.destroy();
            }
        } catch (Exception e) {
            throw new IllegalStateException("Cannot stop bean '" + name + "'", e);
        }
    }

    private List<BeanPostProcessor> processors() {
        return ((AbstractBeanFactory) beanFactory).getBeanPostProcessors();
    }
}
