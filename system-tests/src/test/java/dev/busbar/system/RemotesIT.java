package dev.busbar.system;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsServer;
import dev.busbar.harness.Child;
import dev.busbar.harness.GitRepo;
import dev.busbar.harness.Http;
import dev.busbar.harness.Io;
import dev.busbar.harness.Server;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.KeyStore;
import java.util.Base64;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import org.apache.sshd.common.config.keys.KeyUtils;
import org.apache.sshd.common.config.keys.PublicKeyEntry;
import org.apache.sshd.common.keyprovider.KeyPairProvider;
import org.apache.sshd.server.SshServer;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Remotes over HTTPS and SSH with the stock credential settings, and repositories named by a placeholder. */
class RemotesIT extends SystemTest {

    private final AtomicInteger unknownFetches = new AtomicInteger();
    private GitRepo overHttps;
    private GitRepo overSsh;
    private String httpsUri;
    private Server server;

    @BeforeAll
    void startServer() throws Exception {
        overHttps = repo("application.yml", "over: https");
        overSsh = repo("application.yml", "over: ssh");
        httpsUri = "https://127.0.0.1:" + httpsHost().port() + "/"
                + overHttps.folder().getFileName();
        MockServer anyName = closing(MockServer.answering(exchange -> {
            unknownFetches.incrementAndGet();
            return MockServer.git(scratch, exchange);
        }));
        KeyPairGenerator keys = KeyPairGenerator.getInstance("RSA");
        KeyPair hostKey = keys.generateKeyPair();
        KeyPair clientKey = keys.generateKeyPair();
        String git = "--spring.cloud.config.server.git.";
        server = server().with(
                        git + "uri=" + httpsUri,
                        git + "username=reader",
                        git + "password=git-password",
                        git + "skip-ssl-validation=true",
                        git + "repos.ssh.uri=ssh://git@127.0.0.1:" + sshHost(hostKey, clientKey) + overSsh.folder(),
                        git + "repos.ssh.ignore-local-ssh-settings=true",
                        git + "repos.ssh.host-key-algorithm=ssh-rsa",
                        git + "repos.ssh.host-key="
                                + PublicKeyEntry.toString(hostKey.getPublic()).split(" ")[1],
                        git + "repos.ssh.private-key=-----BEGIN PRIVATE KEY-----\n"
                                + Base64.getMimeEncoder()
                                        .encodeToString(clientKey.getPrivate().getEncoded())
                                + "\n-----END PRIVATE KEY-----\n",
                        git + "repos.named.pattern=svc-*",
                        git + "repos.named.uri=" + anyName.uri() + "/{application}")
                .start();
    }

    private MockServer httpsHost() throws Exception {
        Path store = Files.createDirectories(folder("tls")).resolve("host.p12");
        Child.run(
                store.getParent(),
                Path.of(System.getProperty("java.home"), "bin", "keytool").toString(),
                "-genkeypair",
                "-keyalg",
                "EC",
                "-dname",
                "CN=localhost",
                "-storepass",
                "changeit",
                "-keystore",
                store.toString());
        KeyManagerFactory keys = KeyManagerFactory.getInstance("PKIX");
        keys.init(KeyStore.getInstance(store.toFile(), "changeit".toCharArray()), "changeit".toCharArray());
        SSLContext tls = SSLContext.getInstance("TLS");
        tls.init(keys.getKeyManagers(), null, null);
        HttpsServer https = HttpsServer.create();
        https.setHttpsConfigurator(new HttpsConfigurator(tls));
        String login = "Basic " + Base64.getEncoder().encodeToString("reader:git-password".getBytes(UTF_8));
        return closing(MockServer.on(https, exchange -> {
            exchange.getResponseHeaders().set("WWW-Authenticate", "Basic realm=\"git\"");
            return login.equals(exchange.getRequestHeaders().getFirst("Authorization"))
                    ? MockServer.git(scratch, exchange)
                    : MockServer.Answer.of(401, "");
        }));
    }

    private int sshHost(KeyPair hostKey, KeyPair clientKey) throws IOException {
        SshServer ssh = closing(SshServer.setUpDefaultServer());
        ssh.setHost("127.0.0.1");
        ssh.setPort(Io.freePort());
        ssh.setKeyPairProvider(KeyPairProvider.wrap(hostKey));
        ssh.setPublickeyAuthenticator((user, key, session) -> KeyUtils.compareKeys(key, clientKey.getPublic()));
        ssh.setCommandFactory((channel, command) -> new UploadPack(overSsh.folder()));
        ssh.start();
        return ssh.getPort();
    }

    @Test
    void eachRemoteIsReadWithItsOwnCredentials() {
        assertThat(valueOf(server.admin().get("/orders/default"), "over")).isEqualTo("https");
        assertThat(valueOf(server.admin().get("/ssh/default"), "over")).isEqualTo("ssh");
        assertThat(server.process().log()).doesNotContain("git-password");
    }

    @Test
    void aWebhookForOneRepositoryLeavesTheNodesOfAnotherToBeRefreshedByHand() {
        SimulatedNode hooked = SimulatedNode.started(server, "orders", "default", null);
        SimulatedNode byHand = SimulatedNode.started(server, "ssh", "default", null);
        overHttps.commit("orders.yml", "a: 1");
        overSsh.commit("ssh.yml", "a: 1");
        await().until(() -> valueOf(server.admin().get("/ssh/default"), "a") != null);

        server.anonymous()
                .with("X-Gitlab-Token", server.secret("webhook-secret"))
                .post(
                        "/monitor?wait=0s",
                        "{\"project\": {\"git_ssh_url\": \"git@127.0.0.1:"
                                + overHttps.folder().getFileName() + ".git\"}}");

        assertThat(List.of(hooked.hasTarget(), byHand.hasTarget())).containsExactly(true, false);
    }

    @Test
    void aRepositoryBehindAPlaceholderIsStillKnownAfterARestartAndFailsOnlyItsOwnVerdicts() throws IOException {
        GitRepo named = GitRepo.init(scratch.resolve("svc-kept"));
        named.commit("application.yml", "a: 1");
        await().until(() -> server.admin().get("/svc-kept/default").text().contains("svc-kept/application.yml"));
        server.process().stop();
        named.commit("svc-kept.yml", "a: 2");
        server.start();

        Http hook = server.anonymous().with("X-Gitlab-Token", server.secret("webhook-secret"));
        await().until(() -> texts(hook.post("/monitor", "{\"project\": {\"web_url\": \"http://127.0.0.1/svc-kept\"}}")
                        .json())
                .contains("svc-kept"));

        List.of("/orders/default", "/svc-kept/default").forEach(server.admin()::get);
        Files.move(named.folder(), scratch.resolve("away"));
        assertThat(Stream.of("orders", "svc-kept")
                        .map(name -> server.admin()
                                .post("/actuator/busrefresh/" + name)
                                .status()))
                .containsExactly(204, 502);
        Files.move(scratch.resolve("away"), named.folder());
    }

    @Test
    void madeUpNamesDoNotCauseAFetchEach() {
        GitRepo.init(scratch.resolve("svc-real")).commit("application.yml", "over: placeholder");
        assertThat(valueOf(server.admin().get("/svc-real/default"), "over")).isEqualTo("placeholder");
        unknownFetches.set(0);

        List<Integer> statuses = IntStream.range(0, 200)
                .mapToObj(i -> server.admin().get("/svc-" + i + "/default").status())
                .toList();

        assertThat(statuses).contains(503);
        assertThat(unknownFetches.get()).isLessThan(statuses.size() / 2);
        assertThat(server.data().resolve("mirrors").toFile().list()).hasSizeLessThan(10);
        assertThat(valueOf(server.admin().get("/svc-real/default"), "over")).isEqualTo("placeholder");
    }
}
