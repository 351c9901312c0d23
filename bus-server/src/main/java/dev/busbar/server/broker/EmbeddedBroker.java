package dev.busbar.server.broker;

import static java.util.Objects.requireNonNull;

import dev.busbar.server.security.AccessProperties;
import dev.busbar.server.security.Role;
import dev.busbar.server.settings.BusbarProperties;
import dev.busbar.server.settings.SettingsException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.security.Principal;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import javax.security.auth.Subject;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.apache.qpid.server.SystemLauncher;
import org.apache.qpid.server.SystemLauncherListener;
import org.apache.qpid.server.model.AuthenticationProvider;
import org.apache.qpid.server.model.Broker;
import org.apache.qpid.server.model.SystemConfig;
import org.apache.qpid.server.model.User;
import org.apache.qpid.server.security.SubjectExecutionContext;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.autoconfigure.condition.ConditionalOnProperty;
import org.springframework.context.SmartLifecycle;
import org.springframework.core.io.ClassPathResource;
import org.springframework.stereotype.Component;

/** Qpid Broker-J, in memory. Each token with the node role is a user: its name, with the token as the password. */
@Component
@ConditionalOnProperty(name = "busbar.broker", havingValue = "embedded", matchIfMissing = true)
class EmbeddedBroker extends SystemLauncherListener.DefaultSystemLauncherListener implements SmartLifecycle {

    private static final Log log = LogFactory.getLog(EmbeddedBroker.class);

    private final BusbarProperties settings;
    private final AccessProperties access;
    private @Nullable SystemConfig<?> system;
    private @Nullable SystemLauncher launcher;

    EmbeddedBroker(BusbarProperties settings, AccessProperties access) {
        this.settings = settings;
        this.access = access;
    }

    @Override
    public void start() {
        BusbarProperties.Embedded socket = settings.embedded();
        SystemLauncher starting = new SystemLauncher(this);
        try {
            // Qpid only logs a port that it cannot open, and the server would then join whatever listens there.
            new ServerSocket(socket.port(), 1, InetAddress.getByName(socket.address())).close();
            starting.startup(Map.of(
                    "type",
                    "Memory",
                    SystemConfig.INITIAL_CONFIGURATION_LOCATION,
                    new ClassPathResource("embedded-broker.json").getURL().toExternalForm(),
                    SystemConfig.STARTUP_LOGGED_TO_SYSTEM_OUT,
                    false,
                    "context",
                    Map.of(
                            "qpid.work_dir", settings.inDataDir("broker").toString(),
                            "busbar.address", socket.address(),
                            "busbar.port", String.valueOf(socket.port()))));
        } catch (Exception e) {
            throw new SettingsException(
                    "The embedded broker cannot listen on " + socket.address() + ":" + socket.port() + " ("
                            + e.getMessage() + ").",
                    "Choose a free port with busbar.embedded.port. To use a RabbitMQ that runs there, set busbar.broker=rabbit.",
                    e);
        }
        launcher = starting;
        addUsers(requireNonNull(system).getContainer(Broker.class), starting.getSystemPrincipal());
        log.info("The embedded broker listens on " + socket.address() + ":" + socket.port());
    }

    private void addUsers(Broker<?> broker, Principal authority) {
        AuthenticationProvider<?> logins = broker.getChildByName(AuthenticationProvider.class, "tokens");
        SubjectExecutionContext.withSubject(new Subject(true, Set.of(authority), Set.of(), Set.of()), () -> {
            access.allTokens().forEach((name, token) -> {
                if (token.role() == Role.NODE) {
                    logins.createChild(
                            User.class, new HashMap<>(Map.of(User.NAME, name, User.PASSWORD, token.token())));
                }
            });
        });
    }

    @Override
    public void onContainerResolve(SystemConfig<?> resolved) {
        system = resolved;
    }

    @Override
    public void stop() {
        if (launcher != null) {
            launcher.shutdown();
            launcher = null;
        }
    }

    @Override
    public boolean isRunning() {
        return launcher != null;
    }

    /** First to start and last to stop, so that the server's own connections close before the broker does. */
    @Override
    public int getPhase() {
        return Integer.MIN_VALUE;
    }
}
