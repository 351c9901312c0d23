package dev.busbar.client.imports;

import static java.util.Objects.requireNonNull;

import dev.busbar.bus.checkin.ConfigSet;
import dev.busbar.bus.checkin.SetContent;
import dev.busbar.bus.receipt.Problem;
import java.lang.reflect.Proxy;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.commons.logging.Log;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.bootstrap.BootstrapRegistry.InstanceSupplier;
import org.springframework.boot.bootstrap.ConfigurableBootstrapContext;
import org.springframework.boot.context.config.ConfigData;
import org.springframework.boot.logging.DeferredLogFactory;
import org.springframework.boot.support.EnvironmentPostProcessorsFactory;
import org.springframework.cloud.config.client.ConfigClientProperties;
import org.springframework.cloud.config.client.ConfigServerBootstrapper.LoadContext;
import org.springframework.cloud.config.client.ConfigServerBootstrapper.LoaderInterceptor;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.StandardEnvironment;
import org.springframework.util.ReflectionUtils;
import org.springframework.web.client.RestTemplate;

/**
 * Stands between Spring Boot and the stock {@code configserver:} loader, from before the application context exists. It
 * records what the node loads, serves content that the server has already sent, and falls back on the saved copy.
 */
public final class ServerImports {

    static final String BEAN_NAME = "busbarServerImports";

    private final ConfigurableBootstrapContext bootstrap;
    private final SpringApplication application;
    private final Log log;
    private final FetchWatcher watcher = new FetchWatcher();
    private final Load first = new Load(Map.of());
    private volatile Load running = first;
    private volatile @Nullable ServerAddress address;
    private volatile @Nullable SavedConfig saved;

    private ServerImports(ConfigurableBootstrapContext bootstrap, SpringApplication application, Log log) {
        this.bootstrap = bootstrap;
        this.application = application;
        this.log = log;
    }

    /** The instance of this application, installed on first use. */
    static ServerImports of(
            ConfigurableBootstrapContext bootstrap, SpringApplication application, DeferredLogFactory logs) {
        if (!bootstrap.isRegistered(ServerImports.class)) {
            ServerImports imports = new ServerImports(bootstrap, application, logs.getLog(ServerImports.class));
            bootstrap.register(ServerImports.class, InstanceSupplier.of(imports));
            InstanceSupplier<LoaderInterceptor> earlier =
                    bootstrap.getRegisteredInstanceSupplier(LoaderInterceptor.class);
            bootstrap.register(LoaderInterceptor.class, context -> {
                LoaderInterceptor stock = earlier == null ? null : earlier.get(context);
                return request -> imports.load(request, stock);
            });
            bootstrap.addCloseListener(
                    closed -> closed.getApplicationContext().getBeanFactory().registerSingleton(BEAN_NAME, imports));
        }
        return requireNonNull(bootstrap.get(ServerImports.class));
    }

    Load first() {
        return first;
    }

    Load running() {
        return running;
    }

    @Nullable
    ServerAddress address() {
        return address;
    }

    @Nullable
    SavedConfig saved() {
        return saved;
    }

    /** Runs every environment post-processor again, as a start would. */
    void loadAgain(ConfigurableEnvironment environment, Load load) {
        // The bootstrap context closed long ago, so a listener added now would only leak.
        ConfigurableBootstrapContext reused = (ConfigurableBootstrapContext) Proxy.newProxyInstance(
                getClass().getClassLoader(),
                new Class<?>[] {ConfigurableBootstrapContext.class},
                (proxy, method, arguments) -> method.getName().equals("addCloseListener")
                        ? null
                        : ReflectionUtils.invokeMethod(method, bootstrap, arguments));
        running = load;
        EnvironmentPostProcessorsFactory.fromSpringFactories(application.getClassLoader())
                .getEnvironmentPostProcessors(Supplier::get, reused)
                .forEach(processor -> processor.postProcessEnvironment(environment, application));
    }

    private @Nullable ConfigData load(LoadContext request, @Nullable LoaderInterceptor stock) {
        Load load = running;
        List<ConfigSet> sets = GivenContent.requests(request.getResource());
        load.sets.addAll(sets);
        connect(request);
        if (load.given.keySet().containsAll(sets)) {
            return replay(request, sets, load.given, load);
        }
        // A server that has just failed to answer is not waited for a second time.
        if (load.usedSavedCopy && saved != null) {
            Map<ConfigSet, SetContent> copies = saved.read(sets, log);
            if (!copies.isEmpty()) {
                return replay(request, sets, copies, load);
            }
        }
        watcher.reset();
        ConfigData data = null;
        RuntimeException failure = null;
        try {
            data = stock == null
                    ? request.getInvocation().apply(request.getLoaderContext(), request.getResource())
                    : stock.apply(request);
        } catch (RuntimeException e) {
            failure = e;
        }
        if (data != null) {
            load.fetched(GivenContent.of(sets.get(0), data), data);
            return data;
        }
        if (!load.equals(first)) {
            load.fail(Problem.of(watcher.describeFailure()), true);
            return null;
        }
        Map<ConfigSet, SetContent> copies =
                saved != null && watcher.wasUnreachable() ? saved.read(sets, log) : Map.of();
        if (!copies.isEmpty()) {
            log.warn("The config server is unreachable. Starting from the saved copy of " + sets.get(0)
                    + ", and catching up later.");
            load.usedSavedCopy = true;
            return replay(request, sets, copies, load);
        }
        if (failure != null) {
            throw failure;
        }
        return null;
    }

    private static @Nullable ConfigData replay(
            LoadContext request, List<ConfigSet> sets, Map<ConfigSet, SetContent> contents, Load load) {
        SetContent used = sets.stream()
                .map(contents::get)
                .filter(content -> content != null && content.exists())
                .findFirst()
                .orElse(null);
        if (used == null) {
            load.fail(Problem.of("the config server has no " + sets.get(0)), false);
            return null;
        }
        load.contents.put(used.set(), used);
        return new GivenContent(contents).doLoad(request.getLoaderContext(), request.getResource());
    }

    /** The first import decides which server the node checks in with. */
    @SuppressWarnings("removal") // The stock config client is built on RestTemplate.
    private void connect(LoadContext request) {
        if (address != null) {
            return;
        }
        ConfigClientProperties fixed = request.getResource().getProperties();
        ServerAddress server = new ServerAddress(
                () -> fixed.getDiscovery().isEnabled()
                        ? requireNonNull(bootstrap.get(ConfigClientProperties.class))
                        : fixed,
                () -> requireNonNull(bootstrap.get(RestTemplate.class)));
        SavedConfig copies = SavedConfig.forServer(
                request.getBinder().bindOrCreate(SavedConfigProperties.PREFIX, SavedConfigProperties.class), server);
        // The stock client waits three minutes for a server that hangs. With a copy at hand, that only delays the
        // start.
        if (copies != null
                && copies.hasAny(GivenContent.requests(request.getResource()))
                && fixed.getRequestReadTimeout()
                        == new ConfigClientProperties(new StandardEnvironment()).getRequestReadTimeout()) {
            fixed.setRequestReadTimeout(ServerAddress.READ_MILLIS);
        }
        RestTemplate client = requireNonNull(bootstrap.get(RestTemplate.class));
        client.setInterceptors(Stream.concat(client.getInterceptors().stream(), Stream.of(watcher))
                .toList());
        address = server;
        saved = copies;
    }
}
