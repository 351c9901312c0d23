package dev.busbar.system;

import static org.assertj.core.api.Assertions.assertThat;

import dev.busbar.bus.receipt.Outcome;
import dev.busbar.harness.GitRepo;
import dev.busbar.harness.Http;
import dev.busbar.harness.Io;
import dev.busbar.harness.Server;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.springframework.cloud.context.encrypt.EncryptorFactory;
import org.springframework.util.FileSystemUtils;

/** Broken commits, dead remotes, rewritten history, and repositories that try to reach outside themselves. */
class GitTroubleIT extends SystemTest {

    private GitRepo repo;
    private Relay remote;
    private Server server;

    @BeforeAll
    void startServer() {
        repo = repo("application.yml", "shared: 1");
        remote = closing(new Relay(closing(MockServer.answering(exchange -> MockServer.git(scratch, exchange)))
                .port()));
        server = server().with(
                        "--encrypt.key=the-key",
                        "--spring.cloud.config.server.git.timeout=600",
                        "--spring.cloud.config.server.git.uri=http://127.0.0.1:" + remote.port() + "/"
                                + repo.folder().getFileName())
                .start();
    }

    @AfterEach
    void repair() {
        remote.set(Relay.State.OPEN);
        repo.git("rm", "-r", "--quiet", ".");
        repo.commit("application.yml", "shared: 1");
        assertThat(server.webhook(WAIT).status()).isEqualTo(200);
    }

    @Test
    void brokenYamlIsHeldForTheApplicationsItAffectsAcrossRestartsAndAForcePush() {
        String good = push("orders.yml", "value: good", "orders.txt", "good");
        SimulatedNode orders = SimulatedNode.started(server, "orders", "prod", null);
        SimulatedNode billing = SimulatedNode.started(server, "billing", "prod", null);
        Io.write(repo.folder().resolve("orders.yml"), "value: new\nlist: [hunter2\nother: 1");
        Io.write(repo.folder().resolve("application.yml"), "shared: 2");
        repo.git("commit", "--quiet", "--all", "--amend", "--message", "Rewrite history");

        Http.Reply verdict = server.webhook("?wait=0s");

        assertThat(verdict.status()).isEqualTo(409);
        assertThat(verdict.json().path("problems").toString())
                .isEqualTo("[{\"reason\":\"not valid YAML\",\"source\":\"orders.yml:3\"}]");
        assertThat(List.of(orders.hasTarget(), billing.hasTarget())).containsExactly(false, true);
        push("orders.txt", "new");
        server.close();
        server.start();
        Http.Reply held = server.admin().get("/orders/never-read-before");
        assertThat(List.of(
                        valueOf(held, "value"),
                        valueOf(held, "shared"),
                        held.json().path("version").asString()))
                .containsExactly("good", "1", good);
        assertThat(server.admin().get("/orders/prod/main/orders.txt").text()).isEqualTo("good");
        assertThat(valueOf(server.admin().get("/billing/prod"), "shared")).isEqualTo("2");

        push("orders.yml", "value: fixed");
        assertThat(orders.hasTarget()).isTrue();
        assertThat(valueOf(server.admin().get("/orders/prod"), "value")).isEqualTo("fixed");
        assertThat(server.process().log()).doesNotContain("hunter2");
        List.of(orders, billing).forEach(SimulatedNode::signOff);
    }

    @Test
    void aCipherThatDoesNotDecryptIsHeldEvenIfNoNodeIsKnown() {
        push(
                "sealed.yml",
                "password: '{cipher}" + new EncryptorFactory().create("the-key").encrypt("one") + "'");
        repo.commit("sealed.yml", "user: x\npassword: '{cipher}" + "00".repeat(20) + "'");

        Http.Reply verdict = server.webhook(WAIT);

        assertThat(verdict.status()).isEqualTo(409);
        assertThat(verdict.json().path("problems").toString())
                .isEqualTo("[{\"key\":\"password\",\"reason\":\"cannot be decrypted\",\"source\":\"sealed.yml:2\"}]");
        assertThat(valueOf(server.admin().get("/sealed/default"), "password")).isEqualTo("one");
    }

    @Test
    void withNoLastGoodCommitTheAnswerIsStocks() {
        repo.git("checkout", "--quiet", "-b", "broken");
        repo.commit("yaml.yml", "a: [hunter2", "cipher.yml", "password: '{cipher}00'");
        repo.git("checkout", "--quiet", "main");
        server.webhook(WAIT);

        Http.Reply yaml = server.admin().get("/yaml/default/broken");

        assertThat(yaml.status()).isEqualTo(500);
        assertThat(yaml.text()).contains("yaml.yml:1").doesNotContain("hunter2");
        assertThat(valueOf(server.admin().get("/cipher/default/broken"), "invalid.password"))
                .isEqualTo("<n/a>");

        repo.git("branch", "--quiet", "-D", "broken");
        server.webhook(WAIT);
        assertThat(server.admin().get("/cipher/default/broken").status()).isEqualTo(404);
    }

    @Test
    void aNewApplicationWhoseFirstFileIsBrokenDoesNotGetTheSharedFilesAlone() {
        push("newcomer.yml", "a:\n\tb: 1");

        assertThat(server.admin().get("/newcomer/default").status()).isEqualTo(500);
    }

    @Test
    void anApplicationWithStockClientsIsHeldAsAWholeAndOnlyItsOwnVerdictsSaySo() {
        push("legacy.yml", "value: old", "legacy-prod.yml", "a: 1");
        Http client = server.admin().with("Accept", "application/vnd.spring-cloud.config-server.v2+json");
        List.of("/legacy/default", "/legacy/prod").forEach(client::get);
        push("legacy.yml", "value: new", "legacy-prod.yml", "a: [");

        assertThat(valueOf(server.admin().get("/legacy/default"), "value")).isEqualTo("old");
        assertThat(server.admin().post("/actuator/busrefresh/legacy" + WAIT).status())
                .isEqualTo(409);
        repo.commit("other.yml", "a: 1", "logback.xml", "<configuration/>");
        assertThat(server.webhook(WAIT).status()).isEqualTo(200);
        repo.commit("legacy.yml", "value: newer");
        assertThat(server.webhook(WAIT).status()).isEqualTo(409);
    }

    @Test
    void aRestoredBackupThatCannotFetchDoesNotTakeANodeBack() throws IOException {
        push("restored.yml", "value: old");
        SimulatedNode node = SimulatedNode.started(server, "restored", "default", null);
        server.process().stop();
        Path backup = folder("backup");
        FileSystemUtils.copyRecursively(server.data(), backup);
        server.start();
        push("restored.yml", "value: new");
        node.take(Outcome.APPLIED);
        server.close();
        FileSystemUtils.deleteRecursively(server.data());
        FileSystemUtils.copyRecursively(backup, server.data());
        remote.set(Relay.State.CUT);
        server.start();

        assertThat(server.admin().post("/actuator/busrefresh").status()).isEqualTo(502);

        assertThat(node.hasTarget()).isFalse();
        node.signOff();
    }

    @Test
    void aDeadRemoteHoldsUpNeitherReadsNorAStartAndShowsInHealthMetricsAndBusrefresh() {
        push("orders.yml", "value: mirrored");
        server.close();
        remote.set(Relay.State.SILENT);
        server.start();
        assertThat(valueOf(server.admin().get("/orders/default"), "value")).isEqualTo("mirrored");

        remote.set(Relay.State.CUT);

        assertThat(server.admin().post("/actuator/busrefresh").status()).isEqualTo(502);
        Http.Reply verdict = server.admin().post("/actuator/busrefresh" + WAIT);
        assertThat(verdict.status()).isEqualTo(502);
        assertThat(verdict.json().path("fetchFailure").asString()).startsWith("Could not fetch http://127.0.0.1");
        assertThat(server.admin()
                        .get("/actuator/health")
                        .json()
                        .at("/components/git")
                        .toString())
                .contains("\"stale\":true", "UP");
        assertThat(server.admin().get("/actuator/prometheus").text())
                .containsPattern("busbar_git_staleness_seconds (?!0.0\\n)\\d");
        assertThat(valueOf(server.admin().get("/orders/default"), "value")).isEqualTo("mirrored");
    }

    @Test
    void aCorruptMirrorIsFetchedAfresh() throws IOException {
        push("orders.yml", "value: survives");
        server.close();
        try (Stream<Path> files = Files.walk(server.data().resolve("mirrors"))) {
            for (Path file : files.filter(
                            file -> Files.isRegularFile(file) && file.toString().contains("/objects/"))
                    .toList()) {
                Files.delete(file);
                Files.writeString(file, "garbage");
            }
        }

        server.start();

        assertThat(valueOf(server.admin().get("/orders/default"), "value")).isEqualTo("survives");
    }

    @Test
    void nothingInARequestOrInTheRepositoryReadsOutsideIt() throws IOException {
        Path outside = Io.write(scratch.resolve("outside/secret.yml"), "leak: outside-value");
        Io.write(outside.resolveSibling("tree/leak"), "outside-value");
        Files.createSymbolicLink(repo.folder().resolve("absolute.yml"), outside);
        Files.createSymbolicLink(repo.folder().resolve("relative.yml"), Path.of("../outside/secret.yml"));
        Files.createSymbolicLink(repo.folder().resolve("folder"), outside.getParent());
        Files.createSymbolicLink(repo.folder().resolve("loop.yml"), Path.of("loop.yml"));
        Files.createSymbolicLink(repo.folder().resolve("inside.yml"), Path.of("common/real.yml"));
        MockServer web = closing(MockServer.answering(exchange -> MockServer.Answer.of(200, "leak: outside-value")));
        push("common/real.yml", "value: linked", "imports.yml", """
                own: 1
                path: ${PATH:unset}
                spring.config.import: [%1$s, "file:%1$s", ../../../../../../../../..%1$s, "configtree:%2$s/tree/", "classpath:application.yml",
                  "env:PATH[.properties]", "%3$s/secret.yml", "configserver:%3$s/", folder/secret.yml, common/real.yml]
                """.formatted(outside, outside.getParent(), web.uri()));

        assertThat(valueOf(server.admin().get("/inside/default"), "value")).isEqualTo("linked");
        assertThat(server.admin()
                        .get("/imports/default")
                        .json()
                        .path("propertySources")
                        .valueStream()
                        .map(source -> source.path("name").asString().replaceAll(".*-repo/", "")))
                .containsExactly("common/real.yml", "imports.yml", "application.yml");
        assertThat(server.admin().get("/imports-default.yml").text()).contains("path: unset");
        for (String path : List.of(
                "/absolute/default",
                "/relative/default",
                "/loop/default",
                "/folder(_)secret/default",
                "/..(_)outside(_)secret/default",
                "/a/default/main/absolute.yml",
                "/a/default/main/folder/secret.yml",
                "/a/default/main/..(_)outside(_)secret.yml",
                "/a/default/main/%2e%2e/outside/secret.yml",
                "/a/..(_)outside",
                "/a/default/..(_)..")) {
            Http.Reply reply = server.admin().get(path);
            assertThat(reply.status()).as(path).isIn(200, 400, 404);
            assertThat(reply.text()).as(path).doesNotContain("outside-value");
        }
    }

    @Test
    void aWildcardImportIsReportedAndNotSilentlyEmpty() {
        repo.commit("wild.yml", "spring.config.import: optional:parts/*/", "parts/a/wild.yml", "a: 1");

        assertThat(server.webhook(WAIT).json().at("/problems/0/source").asString())
                .isEqualTo("wild.yml:1");
    }

    private String push(String... files) {
        String commit = repo.commit(files);
        server.webhook("?wait=0s");
        return commit;
    }
}
