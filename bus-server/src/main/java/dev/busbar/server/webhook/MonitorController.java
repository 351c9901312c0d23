package dev.busbar.server.webhook;

import dev.busbar.server.git.Mirrors;
import dev.busbar.server.refresh.Refresher;
import dev.busbar.server.security.Caller;
import dev.busbar.server.security.Role;
import dev.busbar.server.settings.ServerPaths;
import dev.busbar.server.verdict.EventReplies;
import jakarta.servlet.http.HttpServletRequest;
import java.io.IOException;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.core.env.Environment;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpStatus;
import org.springframework.http.MediaType;
import org.springframework.http.ResponseEntity;
import org.springframework.util.StringUtils;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestHeader;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.server.ResponseStatusException;

/** Receives webhooks, and {@code path=} calls with a token. */
@RestController
class MonitorController {

    /** Git hosts give up after a few seconds, so the answer does not wait for a slow fetch. */
    private static final Duration ANSWER_WITHIN = Duration.ofMillis(600);

    private static final List<String> STOCK_VENDORS =
            List.of("github", "gitlab", "gitea", "gitee", "gogs", "bitbucket");

    private final Proofs proofs;
    private final Mirrors mirrors;
    private final Refresher refresher;
    private final EventReplies replies;

    MonitorController(
            WebhookProperties settings,
            Environment environment,
            Clock clock,
            Mirrors mirrors,
            Refresher refresher,
            EventReplies replies) {
        Stream<String> stockSecrets = STOCK_VENDORS.stream()
                .map(vendor -> environment.getProperty(
                        "spring.cloud.config.server.monitor." + vendor + ".webhook-secret", ""));
        this.proofs = new Proofs(
                Stream.concat(Stream.of(settings.secret()), stockSecrets)
                        .filter(StringUtils::hasText)
                        .distinct()
                        .toList(),
                clock);
        this.mirrors = mirrors;
        this.refresher = refresher;
        this.replies = replies;
    }

    @PostMapping(ServerPaths.MONITOR)
    CompletableFuture<ResponseEntity<?>> monitor(@RequestHeader HttpHeaders headers, HttpServletRequest request)
            throws IOException {
        if (request.getContentLengthLong() > WebhookBody.MAX_BYTES) {
            throw WebhookBody.tooLarge();
        }
        Optional<Caller> operator =
                Caller.current().filter(caller -> caller.role() == Role.ADMIN || caller.role() == Role.OPERATOR);
        boolean proven = operator.isPresent() || proofs.provenBy(headers);
        boolean form =
                StringUtils.startsWithIgnoreCase(request.getContentType(), MediaType.APPLICATION_FORM_URLENCODED_VALUE);
        List<Proofs.Signature> signatures = proven ? List.of() : proofs.claimedBy(headers);
        // Bitbucket Data Center may send its connection test unsigned. It does nothing, so it needs no proof.
        if (!proven && signatures.isEmpty() && !"diagnostics:ping".equals(headers.getFirst("X-Event-Key"))) {
            throw refusal(headers);
        }
        List<String> urls = WebhookBody.read(request.getInputStream(), form, signatures);
        if (!signatures.isEmpty()
                && signatures.stream()
                        .noneMatch(
                                signature -> (form || signature.part() == Proofs.Signed.BODY) && signature.holds())) {
            throw refusal(headers);
        }
        if (isPing(headers)) {
            return CompletableFuture.completedFuture(services(null, request));
        }
        Optional<Duration> wait = EventReplies.requestedWait(request);
        CompletableFuture<Refresher.Started> push = refresher.push(
                mirrors.all().stream()
                        .filter(mirror -> RepositoryUrls.anyNames(urls, mirror.name()))
                        .toList(),
                operator.map(Caller::name).orElse("webhook"));
        if (wait.isPresent()) {
            return replies.verdict(request, push.thenApply(Refresher.Started::event), wait.get());
        }
        return push.<ResponseEntity<?>>thenApply(started -> services(started, request))
                .completeOnTimeout(services(null, request), ANSWER_WITHIN.toMillis(), TimeUnit.MILLISECONDS);
    }

    private static boolean isPing(HttpHeaders headers) {
        return "ping".equals(headers.getFirst("X-GitHub-Event"))
                || "true".equals(headers.getFirst("X-Gitee-Ping"))
                || "diagnostics:ping".equals(headers.getFirst("X-Event-Key"));
    }

    private static ResponseStatusException refusal(HttpHeaders headers) {
        return Caller.current().isPresent() && headers.containsHeader(HttpHeaders.AUTHORIZATION)
                ? new ResponseStatusException(HttpStatus.FORBIDDEN, "This token's role does not allow the call")
                : new ResponseStatusException(
                        HttpStatus.UNAUTHORIZED,
                        "Sign the webhook with the server's webhook secret, or send the admin token");
    }

    /** The stock answer: the names of the services that were told to refresh. */
    private static ResponseEntity<?> services(Refresher.@Nullable Started started, HttpServletRequest request) {
        ResponseEntity.BodyBuilder reply = ResponseEntity.ok().contentType(MediaType.APPLICATION_JSON);
        return started == null
                ? reply.body(List.of())
                : reply.location(EventReplies.location(request, started.event()))
                        .body(started.destinations().stream()
                                .map(destination ->
                                        destination.replace(":**", "").replace("**", "*"))
                                .toList());
    }
}
