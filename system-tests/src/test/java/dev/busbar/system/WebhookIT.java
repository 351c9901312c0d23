package dev.busbar.system;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.busbar.bus.receipt.Outcome;
import dev.busbar.harness.GitHub;
import dev.busbar.harness.GitRepo;
import dev.busbar.harness.Http;
import dev.busbar.harness.Io;
import dev.busbar.harness.Project;
import dev.busbar.harness.Server;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.net.URLEncoder;
import java.net.http.HttpRequest;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Webhooks from each git host, and whom a push disturbs. */
class WebhookIT extends SystemTest {

    private static final String SECRET =
            "whsec_" + Base64.getEncoder().encodeToString("It's a Secret to Everybody".getBytes(UTF_8));
    private static final String BODY =
            "{\"ref\": \"refs/heads/main\", \"note\": \"größer & +1 = 100%\", \"repository\": {\"clone_url\": \"https://git.example.com/unknown.git\"}}";
    private static final String FORM = "payload=" + URLEncoder.encode(BODY, UTF_8);

    private final AtomicInteger versions = new AtomicInteger();
    private final AtomicInteger fetches = new AtomicInteger();
    private final List<SimulatedNode> nodes = new ArrayList<>();
    private volatile CountDownLatch gate = new CountDownLatch(0);
    private GitRepo repo;
    private Server server;

    @BeforeAll
    void startServer() {
        repo = repo("application.yml", "shared: 1\nhidden: 1", "orders.yml", "hidden: 2");
        MockServer host = closing(MockServer.answering(exchange -> {
            if (exchange.getRequestURI().getPath().endsWith("/info/refs")) {
                fetches.incrementAndGet();
                Io.call(() -> gate.await(1, TimeUnit.MINUTES));
            }
            return MockServer.git(scratch, exchange);
        }));
        server = server().with(
                        "--spring.cloud.config.server.git.uri=" + host.uri() + "/"
                                + repo.folder().getFileName(),
                        "--spring.cloud.config.server.git.search-paths={application}",
                        "--spring.cloud.config.server.git.refresh-rate=3600",
                        "--spring.cloud.config.server.git.timeout=60",
                        "--busbar.poll-interval=1h",
                        "--busbar.webhook.secret=" + SECRET,
                        "--spring.cloud.config.server.monitor.gitlab.webhook-secret=from-stock")
                .start();
        push();
    }

    @AfterEach
    void signOff() {
        nodes.forEach(SimulatedNode::signOff);
        nodes.clear();
    }

    static Stream<Named<Sender>> senders() {
        return Stream.of(
                sender(
                        "GitHub",
                        BODY,
                        secret -> List.of(
                                "X-GitHub-Event", "push", "X-Hub-Signature-256", "sha256=" + hex(secret, BODY))),
                sender(
                        "GitHub, form",
                        FORM,
                        secret -> List.of(
                                "X-GitHub-Event", "push", "X-Hub-Signature-256", "sha256=" + hex(secret, FORM))),
                sender(
                        "GitLab, token",
                        BODY,
                        secret -> List.of("X-Gitlab-Event", "Push Hook", "X-Gitlab-Token", secret)),
                sender(
                        "GitLab, the stock setting",
                        BODY,
                        secret -> List.of("X-Gitlab-Token", secret.equals(SECRET) ? "from-stock" : "other")),
                sender("GitLab, signing token", BODY, secret -> gitlabSigned(secret, Instant.now())),
                sender(
                        "Gitea",
                        BODY,
                        secret -> List.of("X-Gitea-Event", "push", "X-Gitea-Signature", hex(secret, BODY))),
                sender(
                        "Gitea, form",
                        FORM,
                        secret -> List.of(
                                "X-Gitea-Signature",
                                hex(secret, BODY),
                                "X-Hub-Signature-256",
                                "sha256=" + hex(secret, BODY))),
                sender(
                        "Forgejo",
                        BODY,
                        secret -> List.of("X-Forgejo-Event", "push", "X-Forgejo-Signature", hex(secret, BODY))),
                sender(
                        "Gogs, form",
                        FORM,
                        secret -> List.of("X-Gogs-Event", "push", "X-Gogs-Signature", hex(secret, BODY))),
                sender(
                        "Gitee, password",
                        BODY,
                        secret -> List.of("X-Gitee-Event", "Push Hook", "X-Gitee-Token", secret)),
                sender("Gitee, signing key", BODY, secret -> giteeSigned(secret, Instant.now())),
                sender(
                        "Bitbucket Cloud",
                        BODY,
                        secret ->
                                List.of("X-Event-Key", "repo:push", "X-Hub-Signature", "sha256=" + hex(secret, BODY))),
                sender(
                        "Bitbucket Data Center",
                        BODY,
                        secret -> List.of(
                                "X-Event-Key", "repo:refs_changed", "X-Hub-Signature", "sha256=" + hex(secret, BODY))),
                sender(
                        "Azure DevOps",
                        BODY,
                        secret -> List.of(
                                "Authorization",
                                "Basic " + Base64.getEncoder().encodeToString(("hook:" + secret).getBytes(UTF_8)))));
    }

    @ParameterizedTest
    @MethodSource("senders")
    void eachHostsOwnProofIsAcceptedAndAWrongOneIsNot(Sender sender) {
        String before = valueOf(server.admin().get("/proof/default"), "version");
        String version = "v" + versions.incrementAndGet();
        repo.commit("proof.yml", "version: " + version);

        assertThat(post(sender.headers().apply("whsec_d3Jvbmch"), sender.body()).status())
                .isEqualTo(401);
        assertThat(valueOf(server.admin().get("/proof/default"), "version")).isEqualTo(before);
        assertThat(post(sender.headers().apply(SECRET), sender.body()).status()).isEqualTo(200);
        assertThat(valueOf(server.admin().get("/proof/default"), "version")).isEqualTo(version);
    }

    @Test
    void aChangedBodyAnOldTimestampOrAnEmptySignatureIsRefused() {
        assertThat(Stream.of(
                        post(List.of("X-Hub-Signature-256", "sha256=" + hex(SECRET, BODY)), BODY + " "),
                        post(List.of("X-Hub-Signature-256", "sha256=" + hex(SECRET, "")), BODY),
                        post(List.of("X-Gitea-Signature", "", "X-Hub-Signature-256", "sha256="), BODY),
                        post(gitlabSigned(SECRET, Instant.now().minusSeconds(600)), BODY),
                        post(giteeSigned(SECRET, Instant.now().minusSeconds(7200)), BODY)))
                .extracting(Http.Reply::status)
                .containsOnly(401);
    }

    @Test
    void thePublicSamplesAreAccepted() throws IOException {
        Path samples = Project.ROOT.resolveSibling("shared/webhooks");
        assumeTrue(Files.isDirectory(samples), "The public samples are not beside the checkout");
        try (Stream<Path> files = Files.walk(samples)) {
            assertThat(files.filter(file -> file.toString().endsWith(".json")).toList())
                    .isNotEmpty()
                    .allSatisfy(file -> {
                        String body = Io.read(file);
                        // The samples were signed with other secrets, so their own proofs are left out.
                        Stream<String> events = Io.read(Path.of(file.toString().replace(".json", ".headers")))
                                .lines()
                                .filter(line -> line.matches("(?i)X-[\\w-]*(Event|Event-Key|Ping):.*"))
                                .flatMap(line -> Arrays.stream(line.split(":\\s*", 2)));
                        assertThat(post(
                                                Stream.concat(
                                                                events,
                                                                Stream.of(
                                                                        "X-Hub-Signature-256",
                                                                        "sha256=" + hex(SECRET, body)))
                                                        .toList(),
                                                body)
                                        .status())
                                .as("%s", file)
                                .isEqualTo(200);
                    });
        }
    }

    @Test
    void aPingGets200AndFetchesNothing() {
        int before = fetches.get();

        assertThat(post(List.of("X-GitHub-Event", "ping", "X-Hub-Signature-256", "sha256=" + hex(SECRET, BODY)), BODY)
                        .status())
                .isEqualTo(200);
        assertThat(post(List.of("X-Event-Key", "diagnostics:ping"), "{\"test\": true}")
                        .status())
                .isEqualTo(200);
        assertThat(fetches).hasValue(before);
    }

    @Test
    void aBurstIsAnsweredWhileGitHangsAndCollapsesIntoOneMoreFetch() {
        int before = fetches.get();
        gate = new CountDownLatch(1);
        repo.commit("burst.yml", "version: 1");
        Http hook = server.anonymous().with("X-Gitlab-Token", SECRET);

        List<Integer> answers = Stream.generate(() -> CompletableFuture.supplyAsync(
                        () -> hook.post("/monitor", BODY).status(), task -> new Thread(task).start()))
                .limit(20)
                .toList()
                .stream()
                .map(CompletableFuture::join)
                .toList();
        assertThat(server.admin().get("/orders/default").status()).isEqualTo(200);
        gate.countDown();

        assertThat(answers).containsOnly(200);
        await().until(() ->
                valueOf(server.admin().get("/burst/default"), "version") != null && fetches.get() >= before + 2);
        push();
        assertThat(fetches).hasValue(before + 3);
    }

    @Test
    void aBodyOver25MegabytesGets413WithOrWithoutALength() {
        byte[] body = new byte[25 * 1024 * 1024 + 1];
        Http hook = server.anonymous().with("X-Hub-Signature-256", "sha256=00");

        assertThat(hook.send("POST", "/monitor", HttpRequest.BodyPublishers.ofByteArray(body))
                        .status())
                .isEqualTo(413);
        assertThat(hook.send(
                                "POST",
                                "/monitor",
                                HttpRequest.BodyPublishers.ofInputStream(() -> new ByteArrayInputStream(body)))
                        .status())
                .isEqualTo(413);
    }

    @Test
    void onlyNodesWhoseEffectiveConfigChangedAreDisturbed() {
        repo.git("tag", "--force", "release");
        push();
        started("orders", "prod", null);
        started("billing", "dev", null);
        started("pinned", "dev", "release");

        assertThat(disturbedBy("README.md", "text")).isEmpty();
        assertThat(disturbedBy("orders.yml", "# A comment moves the lines.\nhidden: 2"))
                .isEmpty();
        assertThat(disturbedBy("application-dev.yml", "dev: 1")).containsExactly("billing");
        assertThat(disturbedBy("orders/application.yml", "own: 1")).containsExactly("orders");
        assertThat(disturbedBy("application.yml", "shared: 1\nhidden: 3")).containsExactly("billing");
        assertThat(disturbedBy("application.yml", "shared: 2\nhidden: 3")).containsExactly("billing", "orders");
        repo.git("checkout", "--quiet", "-b", "feature");
        assertThat(disturbedBy("application.yml", "shared: 3")).isEmpty();
        repo.git("checkout", "--quiet", "main");
    }

    @Test
    void aPushOf500FilesMissesNoneAndARepeatChangesNothing() {
        Stream.of("app0", "app250", "app499").forEach(name -> started(name, "default", null));

        assertThat(disturbedBy(IntStream.range(0, 500)
                        .boxed()
                        .flatMap(i -> Stream.of("app" + i + ".yml", "n: " + i))
                        .toArray(String[]::new)))
                .containsExactly("app0", "app250", "app499");

        assertThat(push().header("Location")).isEqualTo(push().header("Location"));
        assertThat(outcomes(push())).containsExactly("applied", "applied", "applied");
        assertThat(nodes).noneMatch(SimulatedNode::hasTarget);
    }

    @Test
    void thePathFormWorksWithTheAdminTokenAndAnswersWithTheServicesAsStockDoes() {
        repo.commit("orders-prod.yml", "version: " + versions.incrementAndGet());

        Http.Reply reply = server.admin()
                .with("Content-Type", "application/x-www-form-urlencoded")
                .post("/monitor" + WAIT, "path=orders-prod.yml");

        assertThat(reply.status()).isEqualTo(200);
        await().until(() -> texts(server.admin().post("/monitor").json()).equals(List.of("orders-prod", "orders")));
    }

    private List<String> disturbedBy(String... files) {
        repo.commit(files);
        int expected = push().json().path("expected").asInt();
        List<SimulatedNode> disturbed =
                nodes.stream().filter(SimulatedNode::hasTarget).toList();
        disturbed.forEach(node -> node.take(Outcome.APPLIED));
        assertThat(disturbed).hasSize(expected);
        return disturbed.stream().map(node -> node.id().split(":")[0]).sorted().toList();
    }

    private void started(String name, String profiles, String label) {
        nodes.add(SimulatedNode.started(server, name, profiles, label));
    }

    private Http.Reply push() {
        return GitHub.push(server.anonymous(), SECRET, "", "any", "?wait=0s");
    }

    private Http.Reply post(List<String> headers, String body) {
        return new Http(server.anonymous().base(), headers)
                .with(
                        "Content-Type",
                        body.startsWith("payload=") ? "application/x-www-form-urlencoded" : "application/json")
                .post("/monitor" + WAIT, body);
    }

    private static List<String> gitlabSigned(String secret, Instant at) {
        byte[] signature = GitHub.hmac(
                Base64.getDecoder().decode(secret.substring("whsec_".length())),
                "id-1." + at.getEpochSecond() + "." + BODY);
        return List.of(
                "webhook-id",
                "id-1",
                "webhook-timestamp",
                String.valueOf(at.getEpochSecond()),
                "webhook-signature",
                "v1," + Base64.getEncoder().encodeToString(signature));
    }

    private static List<String> giteeSigned(String secret, Instant at) {
        byte[] signature = GitHub.hmac(secret.getBytes(UTF_8), at.toEpochMilli() + "\n" + secret);
        return List.of(
                "X-Gitee-Timestamp",
                String.valueOf(at.toEpochMilli()),
                "X-Gitee-Token",
                Base64.getEncoder().encodeToString(signature));
    }

    private static String hex(String secret, String text) {
        return HexFormat.of().formatHex(GitHub.hmac(secret.getBytes(UTF_8), text));
    }

    private static Named<Sender> sender(String name, String body, Function<String, List<String>> headers) {
        return Named.of(name, new Sender(body, headers));
    }

    record Sender(String body, Function<String, List<String>> headers) {}
}
