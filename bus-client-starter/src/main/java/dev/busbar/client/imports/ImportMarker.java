package dev.busbar.client.imports;

import org.springframework.boot.EnvironmentPostProcessor;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.bootstrap.ConfigurableBootstrapContext;
import org.springframework.boot.context.config.ConfigDataEnvironmentPostProcessor;
import org.springframework.boot.logging.DeferredLogFactory;
import org.springframework.core.Ordered;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.MutablePropertySources;
import org.springframework.core.env.PropertySource;

/** Runs just before and just after Spring Boot processes files and imports, to learn which property sources they add. */
abstract class ImportMarker implements EnvironmentPostProcessor, Ordered {

    private final ConfigurableBootstrapContext bootstrap;
    private final DeferredLogFactory logs;

    private ImportMarker(ConfigurableBootstrapContext bootstrap, DeferredLogFactory logs) {
        this.bootstrap = bootstrap;
        this.logs = logs;
    }

    @Override
    public void postProcessEnvironment(ConfigurableEnvironment environment, SpringApplication application) {
        mark(ServerImports.of(bootstrap, application, logs).running(), environment.getPropertySources());
    }

    abstract void mark(Load load, MutablePropertySources sources);

    static final class Before extends ImportMarker {

        Before(ConfigurableBootstrapContext bootstrap, DeferredLogFactory logs) {
            super(bootstrap, logs);
        }

        @Override
        void mark(Load load, MutablePropertySources sources) {
            sources.forEach(source -> load.base.add(source.getName()));
        }

        @Override
        public int getOrder() {
            return ConfigDataEnvironmentPostProcessor.ORDER - 1;
        }
    }

    static final class After extends ImportMarker {

        After(ConfigurableBootstrapContext bootstrap, DeferredLogFactory logs) {
            super(bootstrap, logs);
        }

        @Override
        void mark(Load load, MutablePropertySources sources) {
            load.keepToOneCommit(sources);
            sources.stream()
                    .map(PropertySource::getName)
                    .filter(name -> !load.base.contains(name))
                    .forEach(load.imported::add);
        }

        @Override
        public int getOrder() {
            return ConfigDataEnvironmentPostProcessor.ORDER + 1;
        }
    }
}
