package dev.busbar.server.config;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.busbar.bus.checkin.CheckIn;
import dev.busbar.server.git.Mirror;
import dev.busbar.server.git.Mirrors;
import dev.busbar.server.loading.Weights;
import dev.busbar.server.security.Caller;
import dev.busbar.server.security.Credentials;
import dev.busbar.server.settings.ServerPaths;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpFilter;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.time.Duration;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.core.Ordered;
import org.springframework.core.annotation.Order;
import org.springframework.http.HttpHeaders;
import org.springframework.stereotype.Component;
import org.springframework.web.util.ContentCachingResponseWrapper;

/**
 * The fast path of reads. The stock controllers render a reply once; until a ref moves, the same caller asking the same
 * question gets those bytes from here. The caller is part of the key, so a hit was authorized when it was rendered.
 */
@Component
@Order(Ordered.HIGHEST_PRECEDENCE)
class ReplyCache extends HttpFilter {

    private final transient Credentials credentials;
    private final transient Mirrors mirrors;
    private final String actuator;
    private final transient Counter hits;
    private final transient Counter misses;
    private final transient Cache<Key, Cached> replies = Caffeine.newBuilder()
            .maximumWeight(Weights.share(8))
            .<Key, Cached>weigher(
                    (key, cached) -> 2 * (key.length() + cached.reply().body().length) + 500)
            // Rendering again now and then keeps the list of stock readers current.
            .expireAfterWrite(Duration.ofHours(1))
            .executor(Runnable::run)
            .build();

    ReplyCache(Credentials credentials, Mirrors mirrors, ServerPaths paths, MeterRegistry meters) {
        this.credentials = credentials;
        this.mirrors = mirrors;
        this.actuator = paths.actuator() + "/";
        this.hits = meters.counter("busbar.config.reads", "cache", "hit");
        this.misses = meters.counter("busbar.config.reads", "cache", "miss");
    }

    @Override
    protected void doFilter(HttpServletRequest request, HttpServletResponse response, FilterChain chain)
            throws IOException, ServletException {
        Caller caller = mayBeRead(request) ? credentials.identify(request.getHeader(HttpHeaders.AUTHORIZATION)) : null;
        if (caller == null) {
            chain.doFilter(request, response);
            return;
        }
        Key key = new Key(
                caller,
                request.getRequestURI(),
                request.getQueryString(),
                request.getHeader(HttpHeaders.ACCEPT),
                request.getHeader(HttpHeaders.ACCEPT_CHARSET),
                request.getHeader(CheckIn.NODE_HEADER) != null);
        Cached cached = replies.getIfPresent(key);
        if (cached != null && isCurrent(cached.admission())) {
            hits.increment();
            cached.reply().send(request, response);
            return;
        }
        ContentCachingResponseWrapper rendered = new ContentCachingResponseWrapper(response);
        chain.doFilter(request, rendered);
        if (rendered.getStatus() != HttpServletResponse.SC_OK) {
            rendered.copyBodyToResponse();
            return;
        }
        misses.increment();
        Reply reply = Reply.of(rendered.getContentType(), rendered.getContentAsByteArray());
        ReadGate.Admission admission = ReadGate.admission(request);
        if (admission != null) {
            replies.put(key, new Cached(reply, admission));
        }
        reply.send(request, response);
    }

    private boolean mayBeRead(HttpServletRequest request) {
        String path = request.getServletPath();
        return request.getMethod().equals("GET")
                && !path.startsWith("/busbar/")
                && (actuator.equals("/") || !path.startsWith(actuator));
    }

    private boolean isCurrent(ReadGate.Admission admission) {
        admission.mirrors().forEach(Mirror::freshen);
        return admission.generation() == mirrors.generation();
    }

    private record Key(
            Caller caller,
            String path,
            @Nullable String query,
            @Nullable String accept,
            @Nullable String charset,
            boolean starter) {

        int length() {
            return Stream.of(path, query, accept, charset)
                    .mapToInt(part -> part == null ? 0 : part.length())
                    .sum();
        }
    }

    private record Cached(Reply reply, ReadGate.Admission admission) {}
}
