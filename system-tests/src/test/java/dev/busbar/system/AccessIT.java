package dev.busbar.system;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.busbar.bus.checkin.CheckIn;
import dev.busbar.bus.checkin.ConfigSet;
import dev.busbar.bus.receipt.Outcome;
import dev.busbar.harness.GitRepo;
import dev.busbar.harness.Http;
import dev.busbar.harness.Io;
import dev.busbar.harness.Server;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.Signature;
import java.security.interfaces.RSAPublicKey;
import java.time.Instant;
import java.util.Base64;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Who may do what. */
class AccessIT extends SystemTest {

    private final KeyPair issuerKey = rsaKey();
    private MockServer issuer;
    private Server server;

    @BeforeAll
    void startServer() {
        issuer = closing(MockServer.answering(exchange -> MockServer.Answer.of(
                200,
                exchange.getRequestURI().getPath().equals("/keys")
                        ? "{\"keys\": [{\"kty\": \"RSA\", \"e\": \"AQAB\", \"n\": \""
                                + base64(((RSAPublicKey) issuerKey.getPublic())
                                        .getModulus()
                                        .toByteArray()) + "\"}]}"
                        : "{\"issuer\": \"" + issuer.uri() + "\", \"jwks_uri\": \"" + issuer.uri() + "/keys\"}")));
        GitRepo repo = repo(
                "application.yml",
                "a: 1",
                "orders.yml",
                "a: 2",
                "orders-prod.yml",
                "a: 3",
                "payments.yml",
                "a: 4",
                "payments/application.yml",
                "a: 5",
                "payments/key.pem",
                "key",
                "orders/logback.xml",
                "<x/>",
                "orders/prod/key.pem",
                "key");
        server = server().serving(repo)
                .with(Stream.of(
                                "spring.cloud.config.server.git.search-paths={application}",
                                "encrypt.key=a-symmetric-key",
                                "spring.security.user.name=legacy",
                                "spring.security.user.password=stock",
                                "spring.security.oauth2.resourceserver.jwt.issuer-uri=" + issuer.uri(),
                                "busbar.security.admin-token=admin",
                                "busbar.security.node-token=node",
                                "busbar.security.tokens.next.token=rotated",
                                "busbar.security.tokens.dashboard.token=viewer",
                                "busbar.security.tokens.dashboard.role=viewer",
                                "busbar.security.tokens.pipeline.token=operator",
                                "busbar.security.tokens.pipeline.role=operator",
                                "busbar.security.tokens.orders.token=limited",
                                "busbar.security.tokens.orders.applications=orders,orders-*",
                                "busbar.security.tokens.orders.profiles=dev")
                        .map(setting -> "--" + setting)
                        .toArray(String[]::new))
                .start();
    }

    @ParameterizedTest
    @CsvSource({
        "GET, /orders/dev, node rotated limited admin stock",
        "GET, /orders-dev.yml, node rotated limited admin stock",
        "GET, /orders/dev/main/logback.xml, node rotated limited admin stock",
        "GET, /orders/dev/main/orders.yml, node rotated admin stock",
        "GET, /orders-prod/default, node rotated admin stock",
        "GET, /orders/prod, node rotated admin stock",
        "GET, '/orders/dev,prod', node rotated admin stock",
        "GET, '/orders,payments/dev', node rotated admin stock",
        "GET, /main/payments-dev.json, node rotated admin stock",
        "GET, /orders/default/main/payments.yml, node rotated admin stock",
        "GET, /orders/default/payments.yml?useDefaultLabel, node rotated admin stock",
        "GET, /orders/default/main/payments/application.yml, node rotated admin stock",
        "GET, /orders/default/main/payments/key.pem, node rotated admin stock",
        "GET, /orders/default/main/orders-prod.yml, node rotated admin stock",
        "GET, /orders/default/main/prod/key.pem, node rotated admin stock",
        "GET, /busbar/api/nodes, viewer operator admin",
        "GET, /busbar/api/events, viewer operator admin",
        "GET, /actuator/bustrace, viewer operator admin",
        "GET, /actuator/prometheus, viewer operator admin",
        "GET, /busbar/api/main/application.yml, admin",
        "POST, /actuator/busrefresh, operator admin",
        "POST, /monitor, operator admin",
        "POST, /encrypt, admin",
        "GET, /encrypt/status, admin",
    })
    void onlyTheRightTokensGetIn(String method, String path, String allowed) {
        for (String token : List.of("node", "rotated", "limited", "viewer", "operator", "admin", "stock")) {
            Http http = server.anonymous()
                    .with(
                            "Authorization",
                            "Basic " + Base64.getEncoder().encodeToString(("legacy:" + token).getBytes(UTF_8)))
                    .with("Content-Type", "text/plain");
            int status = (method.equals("GET") ? http.get(path) : http.post(path, "text")).status();
            assertThat(status)
                    .as("with the token '%s'", token)
                    .isIn(List.of(allowed.split(" ")).contains(token) ? List.of(200, 204) : List.of(403));
        }
        for (Http stranger : List.of(
                server.anonymous(),
                server.anonymous().as("wrong"),
                server.anonymous().as("stock"))) {
            Http.Reply reply = method.equals("GET") ? stranger.get(path) : stranger.post(path);
            assertThat(reply.status()).isEqualTo(401);
            assertThat(reply.header("Content-Type")).startsWith("application/problem+json");
        }
    }

    @Test
    void aNameIsNeverAPattern() {
        assertThat(server.anonymous().as("node").get("/%7Bx:.+%7D/default").status())
                .isEqualTo(400);
    }

    @Test
    void healthIsOpenAndLeadsToNothingElse() {
        assertThat(server.anonymous().get("/actuator/health").text())
                .contains("UP")
                .doesNotContain("repo");
        assertThat(server.anonymous()
                        .with("Accept", "text/plain")
                        .get("/actuator/health/main/application.yml")
                        .text())
                .doesNotContain("a: 1");
        assertThat(server.anonymous().as("viewer").get("/actuator/health").text())
                .contains("secondsSinceFetch");
    }

    @Test
    void decryptNeedsAdminAndUndoesEncrypt() {
        Http admin = server.anonymous().as("admin").with("Content-Type", "text/plain");
        String cipher = admin.post("/encrypt", "a secret").text();

        assertThat(server.anonymous().as("node").post("/decrypt", cipher).status())
                .isEqualTo(403);
        assertThat(admin.post("/decrypt", cipher).text()).isEqualTo("a secret");
    }

    @Test
    void aLimitedTokenReportsOnlyForWhatItMayRead() {
        Http limited = server.anonymous().as("limited");
        ConfigSet orders = new ConfigSet("orders", "dev", null);
        ConfigSet payments = new ConfigSet("payments", "dev", null);
        SimulatedNode real = new SimulatedNode(server.anonymous().as("node"), "payments:8080:1", payments);
        real.take(Outcome.UNCHANGED);

        assertThat(new SimulatedNode(limited, "orders:8080:1", orders)
                        .post(null, true)
                        .status())
                .isEqualTo(200);
        assertThat(new SimulatedNode(limited, "orders:8080:1", payments)
                        .post(null, false)
                        .status())
                .isEqualTo(403);
        assertThat(new SimulatedNode(limited, real.id(), orders)
                        .post(null, true)
                        .status())
                .isEqualTo(403);
        assertThat(new SimulatedNode(server.anonymous().as("operator"), "orders:8080:1", orders)
                        .post(null, false)
                        .status())
                .isEqualTo(403);
    }

    @Test
    void aJwtGetsTheRoleAndLimitsInItsClaimsAndTheLedgerNamesItsSubject() {
        Http operator = server.anonymous().as(jwt(issuerKey, 60, "\"busbar_role\": \"operator\""));
        Http node = server.anonymous()
                .as(jwt(issuerKey, 60, "\"busbar_role\": \"node\", \"busbar_applications\": [\"orders\"]"));

        assertThat(operator.post("/actuator/busrefresh?wait=0s")
                        .json()
                        .path("actor")
                        .asString())
                .isEqualTo("jwt:deploy-job");
        assertThat(server.anonymous()
                        .as("operator")
                        .post("/actuator/busrefresh?wait=0s")
                        .json()
                        .path("actor")
                        .asString())
                .isEqualTo("pipeline");
        assertThat(List.of(
                        node.get("/orders/prod").status(),
                        node.get("/payments/prod").status()))
                .containsExactly(200, 403);
        for (String refused : List.of(
                jwt(issuerKey, -600, "\"busbar_role\": \"admin\""),
                jwt(rsaKey(), 60, "\"busbar_role\": \"admin\""),
                jwt(issuerKey, 60, "\"scope\": \"all\""))) {
            assertThat(server.anonymous().as(refused).get("/orders/prod").status())
                    .isEqualTo(401);
        }
    }

    @Test
    void anonymousReadsCanBeTurnedOnAndAllowNothingElse() {
        Http open = server().serving(repo("application.yml", "a: 1"))
                .with(
                        "--busbar.security.anonymous-reads=true",
                        "--spring.cloud.config.server.prefix=/config",
                        "--management.endpoints.web.base-path=/")
                .start()
                .anonymous();

        assertThat(valueOf(open.get("/config/orders/dev"), "a")).isEqualTo("1");
        assertThat(Stream.of(
                        open.get("/busbar/api/nodes"),
                        open.post("/busrefresh"),
                        open.get("/prometheus"),
                        open.post("/config/decrypt"),
                        open.post("/config" + CheckIn.PATH),
                        open.post("/monitor")))
                .extracting(Http.Reply::status)
                .containsOnly(401);
    }

    private String jwt(KeyPair key, int secondsLeft, String claims) {
        String signed = base64("{\"alg\": \"RS256\"}".getBytes(UTF_8)) + "."
                + base64("{\"iss\": \"%s\", \"sub\": \"deploy-job\", \"exp\": %d, %s}"
                        .formatted(issuer.uri(), Instant.now().getEpochSecond() + secondsLeft, claims)
                        .getBytes(UTF_8));
        return signed + "."
                + base64(Io.call(() -> {
                    Signature signature = Signature.getInstance("SHA256withRSA");
                    signature.initSign(key.getPrivate());
                    signature.update(signed.getBytes(UTF_8));
                    return signature.sign();
                }));
    }

    private static KeyPair rsaKey() {
        return Io.call(() -> KeyPairGenerator.getInstance("RSA").generateKeyPair());
    }

    private static String base64(byte[] bytes) {
        return Base64.getUrlEncoder().withoutPadding().encodeToString(bytes);
    }
}
