package dev.busbar.server.config;

import dev.busbar.bus.checkin.CheckIn;
import dev.busbar.bus.checkin.ConfigSet;
import dev.busbar.server.git.Mirror;
import dev.busbar.server.git.Mirrors;
import dev.busbar.server.git.Repositories;
import dev.busbar.server.security.Caller;
import dev.busbar.server.security.Role;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.cloud.config.environment.EnvironmentMediaType;
import org.springframework.cloud.config.server.environment.EnvironmentController;
import org.springframework.cloud.config.server.resource.ResourceController;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpStatus;
import org.springframework.stereotype.Component;
import org.springframework.web.method.HandlerMethod;
import org.springframework.web.server.ResponseStatusException;
import org.springframework.web.servlet.HandlerInterceptor;
import org.springframework.web.servlet.HandlerMapping;
import org.springframework.web.servlet.config.annotation.InterceptorRegistry;
import org.springframework.web.servlet.config.annotation.WebMvcConfigurer;

/**
 * Stands before the stock read controllers. It sees the names and profiles exactly as they do, so this is where a read
 * is authorized, and where the mirror gets its chance to catch up.
 */
@Component
class ReadGate implements HandlerInterceptor, WebMvcConfigurer {

    private static final String ADMISSION = Admission.class.getName();

    private final @Nullable Repositories repositories;
    private final Mirrors mirrors;
    private final StockReaders readers;

    ReadGate(ObjectProvider<Repositories> repositories, Mirrors mirrors, StockReaders readers) {
        this.repositories = repositories.getIfAvailable();
        this.mirrors = mirrors;
        this.readers = readers;
    }

    @Override
    public void addInterceptors(InterceptorRegistry registry) {
        registry.addInterceptor(this);
    }

    @Override
    public boolean preHandle(HttpServletRequest request, HttpServletResponse response, Object handler) {
        if (!(handler instanceof HandlerMethod method)
                || !(method.getBean() instanceof EnvironmentController
                        || method.getBean() instanceof ResourceController)) {
            return true;
        }
        Map<?, ?> path = (Map<?, ?>) request.getAttribute(HandlerMapping.URI_TEMPLATE_VARIABLES_ATTRIBUTE);
        String profiles = (String) path.get(path.containsKey("profiles") ? "profiles" : "profile");
        ConfigSet set = ConfigSets.checked(
                new ConfigSet(String.valueOf(path.get("name")), String.valueOf(profiles), (String) path.get("label")));
        Caller caller = Caller.current().orElseThrow(() -> new ResponseStatusException(HttpStatus.UNAUTHORIZED));
        if (!caller.mayRead(set)) {
            throw new ResponseStatusException(HttpStatus.FORBIDDEN, "This token may not read " + set);
        }
        // A starter node with a credential that cannot check in sends no receipts either.
        if (request.getHeader(CheckIn.NODE_HEADER) == null || caller.role() == Role.READER) {
            readers.record(
                    set, String.valueOf(request.getHeader(HttpHeaders.ACCEPT)).contains(EnvironmentMediaType.V2_JSON));
        }
        if (repositories != null) {
            List<Mirror> asked = repositories.freshen(set);
            request.setAttribute(ADMISSION, new Admission(asked, mirrors.generation()));
        }
        return true;
    }

    /** Null unless the request was a read from snapshots, whose reply can be given again. */
    static @Nullable Admission admission(HttpServletRequest request) {
        return (Admission) request.getAttribute(ADMISSION);
    }

    /**
     * What a reply depends on.
     *
     * @param generation that of the mirrors before the reply was rendered
     */
    record Admission(List<Mirror> mirrors, long generation) {}
}
