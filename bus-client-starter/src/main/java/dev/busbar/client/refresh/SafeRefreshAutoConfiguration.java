package dev.busbar.client.refresh;

import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.config.BeanFactoryPostProcessor;
import org.springframework.beans.factory.support.AbstractBeanFactory;
import org.springframework.beans.factory.support.DefaultListableBeanFactory;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnProperty;
import org.springframework.boot.autoconfigure.condition.SearchStrategy;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.cloud.autoconfigure.ConfigurationPropertiesRebinderAutoConfiguration;
import org.springframework.cloud.autoconfigure.RefreshAutoConfiguration;
import org.springframework.cloud.context.properties.ConfigurationPropertiesBeans;
import org.springframework.cloud.context.properties.ConfigurationPropertiesRebinder;
import org.springframework.cloud.context.scope.refresh.RefreshScope;
import org.springframework.cloud.logging.LoggingRebinder;
import org.springframework.context.ApplicationContext;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Lazy;
import org.springframework.core.env.ConfigurableEnvironment;

/** Provides the {@link ConfigApplier}, and puts it behind Spring Cloud's refresh scope and rebinders. */
@AutoConfiguration(before = {RefreshAutoConfiguration.class, ConfigurationPropertiesRebinderAutoConfiguration.class})
@ConditionalOnProperty(name = RefreshAutoConfiguration.REFRESH_SCOPE_ENABLED, matchIfMissing = true)
@EnableConfigurationProperties
public class SafeRefreshAutoConfiguration {

    @Bean
    @ConditionalOnMissingBean(search = SearchStrategy.CURRENT)
    ConfigApplier configApplier(RefreshEngine engine) {
        return engine::apply;
    }

    @Bean
    @ConditionalOnMissingBean(RefreshScope.class)
    static SafeRefreshScope refreshScope(ScopedBeans beans, ApplicationContext context) {
        return new SafeRefreshScope(beans, context, () -> context.getBean(RefreshEngine.class));
    }

    @Bean
    @ConditionalOnMissingBean(value = ConfigurationPropertiesRebinder.class, search = SearchStrategy.CURRENT)
    SafeRebinder configurationPropertiesRebinder(
            ConfigurationPropertiesBeans stock,
            ApplicationContext context,
            PropertiesBeans beans,
            RefreshEngine engine) {
        return new SafeRebinder(stock, context, beans, engine);
    }

    @Bean
    @ConditionalOnMissingBean(LoggingRebinder.class)
    LogLevels loggingRebinder(ConfigurableApplicationContext context, CandidateBinder binder) {
        return new LogLevels(context, binder);
    }

    @Bean
    RefreshEngine busbarRefreshEngine(
            ConfigurableApplicationContext context,
            ReadTracker tracker,
            PropertiesBeans properties,
            ScopedBeans scoped,
            CandidateBinder binder,
            ObjectProvider<LogLevels> logLevels) {
        return new RefreshEngine(context, tracker, properties, scoped, binder, logLevels.getIfAvailable());
    }

    @Bean
    @Lazy(false)
    Drain.Timeout busbarDrainTimeout(Live<DrainProperties> properties) {
        return () -> properties.get().drainTimeout();
    }

    @Bean
    static ReadTracker busbarReadTracker(ConfigurableApplicationContext context) {
        return new ReadTracker(context.getBeanFactory(), context.getEnvironment());
    }

    @Bean
    static PropertiesBeans busbarPropertiesBeans(ConfigurableApplicationContext context, ReadTracker tracker) {
        return new PropertiesBeans(context, tracker);
    }

    @Bean
    static PropertiesBeans.AfterBinding busbarAfterBinding(PropertiesBeans beans) {
        return beans.new AfterBinding();
    }

    @Bean
    static CandidateBinder busbarCandidateBinder(ConfigurableApplicationContext context) {
        return new CandidateBinder(context);
    }

    @Bean
    static ScopedBeans busbarScopedBeans(ConfigurableApplicationContext context, ReadTracker tracker) {
        // The scope exists before any properties can be bound.
        Drain.Timeout timeout = () -> context.getBean(Drain.Timeout.class).get();
        return new ScopedBeans(
                context.getBeanFactory(), tracker, new Drain((AbstractBeanFactory) context.getBeanFactory(), timeout));
    }

    @Bean
    static BeanFactoryPostProcessor busbarLiveResolver(
            ConfigurableApplicationContext context,
            PropertiesBeans beans,
            ReadTracker tracker,
            CandidateBinder binder) {
        return beanFactory -> {
            DefaultListableBeanFactory factory = (DefaultListableBeanFactory) beanFactory;
            factory.setAutowireCandidateResolver(
                    new LiveResolver(factory.getAutowireCandidateResolver(), context, beans, tracker, binder));
        };
    }

    @Bean
    static StableRandoms busbarStableRandoms(ConfigurableEnvironment environment) {
        return new StableRandoms(environment);
    }

    @Bean
    @ConditionalOnClass(name = "com.netflix.discovery.EurekaClient")
    static Eureka busbarEureka() {
        return new Eureka();
    }
}
