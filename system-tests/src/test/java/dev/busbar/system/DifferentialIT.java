package dev.busbar.system;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.SoftAssertions.assertSoftly;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.busbar.harness.Child;
import dev.busbar.harness.Fixture;
import dev.busbar.harness.GitRepo;
import dev.busbar.harness.Http;
import dev.busbar.harness.Io;
import dev.busbar.harness.Project;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import java.util.zip.GZIPInputStream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.springframework.cloud.context.encrypt.EncryptorFactory;

/** A stock server and Busbar, on the same repositories and with the same settings, give the same answers. */
class DifferentialIT extends SystemTest {

    private static final String V2 = "application/vnd.spring-cloud.config-server.v2+json";
    private static final Path PETCLINIC = Project.ROOT.resolveSibling("shared/configs/petclinic");

    private final Random random = new Random(4);
    private Http stock;
    private Http busbar;
    private String firstCommit;

    @BeforeAll
    void startServers() {
        GitRepo main = mainRepository();
        GitRepo team = repo("application.yml", "from: team", "conf/team-a.yml", "own: a");
        team.git("branch", "--move", "main", "master");
        GitRepo.init(scratch.resolve("by-name/svc-one")).commit("application.yml", "from: svc-one");
        GitRepo petclinic = Files.isDirectory(PETCLINIC) ? GitRepo.copyOf(PETCLINIC, folder("petclinic")) : main;
        String git = "--spring.cloud.config.server.git.";
        // Stock checks a file: repository out in place. Without the scheme it clones, as it does any remote.
        List<String> settings = List.of(
                git + "uri=" + main.folder(),
                git + "search-paths={application},{application}/{profile},groups/*",
                git + "refresh-rate=3600",
                git + "repos.team.pattern=team-*,special/dev*",
                git + "repos.team.uri=" + team.folder(),
                git + "repos.team.search-paths=conf",
                git + "repos.named.pattern=svc-*",
                git + "repos.named.uri=" + scratch + "/by-name/{application}",
                git + "repos.pets.pattern=*-service,*-server,api-gateway",
                git + "repos.pets.uri=" + petclinic.folder(),
                "--spring.cloud.config.server.overrides.forced=\\${left.to.the.client}",
                "--encrypt.key=the-key");
        Fixture stockServer = closing(Fixture.stockServer(
                folder("stock"),
                Io.freePort(),
                Child.QUICK_START,
                Stream.concat(
                                settings.stream(),
                                Stream.of(
                                        "--spring.cloud.bus.enabled=false",
                                        "--management.health.rabbit.enabled=false",
                                        "--spring.autoconfigure.exclude=org.springframework.cloud.config.monitor.EnvironmentMonitorAutoConfiguration"))
                        .toList()));
        busbar = server().with(settings.toArray(String[]::new)).start().admin();
        stock = stockServer.awaitStart().http();
    }

    private GitRepo mainRepository() {
        GitRepo repo = repo("application.yml", "level: first");
        firstCommit = repo.git("rev-parse", "HEAD");
        repo.git("tag", "--annotate", "--message", "Release", "v1");
        repo.git("checkout", "--quiet", "-b", "feature/x");
        repo.commit("orders.yml", "level: feature", "nginx.conf", "feature ${level}");
        repo.git("checkout", "--quiet", "main");
        Io.call(() -> Files.write(repo.folder().resolve("logo.bin"), new byte[] {0, -1, -2, 13, 10, 36, 123}));
        repo.commit(
                "application.yml",
                "level: shared\nurl: http://${host:localhost}/${level}\nlist: [a, b, c]\nempty:\nnumber: 1.50\nflag: yes\nmap: {'[a.b]': 1}",
                "application-default.yml",
                "only-default: true",
                "application-prod.properties",
                "level=shared-prod\nhost=prod",
                "orders.yml",
                "level: orders\nlist: [x]\nspring.config.import: imported/db.yml\npassword: '{cipher}"
                        + new EncryptorFactory().create("the-key").encrypt("s3cret") + "'\n"
                        + "---\nspring.config.activate.on-profile: prod & !eu\nlevel: orders-prod-doc\n---\nspring.config.activate.on-profile: eu\nlevel: orders-eu-doc",
                "orders/application.yml",
                "level: orders-folder",
                "orders/prod/orders.properties",
                "level=orders-prod-folder\n#---\nspring.config.activate.on-profile=eu\nlevel=properties-doc",
                "imported/db.yml",
                "db: base",
                "imported/db-prod.yml",
                "db: prod",
                "groups/a/billing.yaml",
                "level: a\nspring.profiles.include: extra",
                "groups/b/billing.yml",
                "level: b\nspring.profiles.group.prod: eu",
                "billing-extra.yml",
                "extra: true",
                "billing-eu.yml",
                "eu: true",
                "nginx.conf",
                "level ${level} größe",
                "nginx-prod.conf",
                "prod ${level}",
                "orders/nested/file.txt",
                "nested ${db}",
                "saved-bom.yml",
                "\uFEFFa: größe\r\nb: 2\r\n",
                "saved-utf8.properties",
                "a=größe\r\nb=\\u00e4\r\n",
                "saved-hint.yml",
                "spring.config.import: saved-utf8.properties[encoding=utf-8]",
                "saved-empty.yml",
                "",
                "saved-comment.yaml",
                "# nothing\n");
        repo.commit(IntStream.range(0, 60).boxed().flatMap(i -> generatedFile()).toArray(String[]::new));
        return repo;
    }

    private Stream<String> generatedFile() {
        String extension = pick("yml", "yaml", "properties");
        String name = pick("", "", "gen1/", "gen2/p1/", "groups/a/", "groups/c/") + pick("gen1", "gen2", "gen3")
                + pick("", "-p1", "-p2") + "." + extension;
        StringBuilder content = new StringBuilder();
        for (int document = 0, count = 1 + random.nextInt(3); document < count; document++) {
            if (document > 0) {
                content.append(extension.equals("properties") ? "#---\n" : "---\n")
                        .append("spring.config.activate.on-profile: ")
                        .append(pick("p1", "p2", "default", "p1 | p2"))
                        .append('\n');
            }
            random.ints(3, 0, 8)
                    .distinct()
                    .forEach(key -> content.append("k")
                            .append(key)
                            .append(": ")
                            .append(pick("text", "42", "true", "${level}", "1e3"))
                            .append('\n'));
        }
        return Stream.of(name, content.toString());
    }

    private String pick(String... choices) {
        return choices[random.nextInt(choices.length)];
    }

    @Test
    void environments() {
        assertSame(
                List.of("application/json", V2),
                paths(
                        "/%s/%s",
                        List.of(
                                "orders",
                                "billing",
                                "orders,billing",
                                "application",
                                "unknown",
                                "team-a",
                                "special",
                                "svc-one",
                                "svc-missing"),
                        List.of("default", "dev", "prod", "prod,eu", "eu,prod", "default,prod")));
    }

    @Test
    void generatedFiles() {
        assertSame(
                List.of("application/json", V2),
                paths(
                        "/%s/%s",
                        List.of("gen1", "gen2", "gen3", "gen2,gen1"),
                        List.of("default", "p1", "p2", "p1,p2", "p2,p1")));
    }

    @Test
    void labels() {
        assertSame(
                List.of("application/json"),
                paths(
                        "/%s/prod/%s",
                        List.of("orders", "team-a"),
                        List.of(
                                "main",
                                "v1",
                                firstCommit,
                                firstCommit.substring(0, 8),
                                "feature(_)x",
                                "v1,feature(_)x",
                                "missing",
                                "main,missing")));
        assertSame(List.of("application/json"), List.of("/orders/prod/feature(_)x,main"));
        // These labels lie in two repositories. Stock then puts a checkout's path into the names of sources.
        assertSame(List.of("*/*"), List.of("/feature(_)x,main/special-dev.yml"));
    }

    @Test
    void renderedFormats() {
        assertSame(
                List.of("*/*"),
                paths(
                        "%s.%s",
                        List.of(
                                "/orders-prod",
                                "/orders-prod,eu",
                                "/billing-default",
                                "/gen1-p1",
                                "/v1/orders-dev",
                                "/feature(_)x/orders-dev",
                                "/missing/orders-dev"),
                        List.of(
                                "yml",
                                "yaml",
                                "properties",
                                "json",
                                "yml?resolvePlaceholders=false",
                                "properties?resolvePlaceholders=false",
                                "json?resolvePlaceholders=false")));
    }

    @Test
    void plainAndBinaryFiles() {
        assertSame(
                List.of("*/*", "application/octet-stream"),
                paths(
                        "/orders/%s/%s",
                        List.of("default", "prod", "default,prod"),
                        List.of(
                                "main/nginx.conf",
                                "main/nginx.conf?resolvePlaceholders=false",
                                "nginx.conf?useDefaultLabel",
                                "feature(_)x/nginx.conf",
                                "main/nested/file.txt",
                                "nested/file.txt?useDefaultLabel",
                                "main/logo.bin",
                                "main/application.yml",
                                "main/missing.txt",
                                "main/imported",
                                "missing/nginx.conf")));
    }

    @Test
    void filesAsPeopleSaveThem() {
        assertSame(
                List.of("application/json"),
                paths("/saved-%s/%s", List.of("bom", "utf8", "empty", "comment"), List.of("default")));
        assertThat(List.of(
                        valueOf(busbar.get("/saved-bom/default"), "a"),
                        valueOf(busbar.get("/saved-hint/default"), "a")))
                .containsOnly("größe");
    }

    @Test
    void petclinic() {
        assumeTrue(Files.isDirectory(PETCLINIC), "The public samples are not beside the checkout");
        List<String> names = Arrays.stream(PETCLINIC.toFile().list())
                .map(file -> file.replace(".yml", ""))
                .filter(name -> !name.equals("application"))
                .toList();

        assertSame(
                List.of("application/json", V2),
                paths("/%s/%s", names, List.of("default", "docker", "docker,mysql", "chaos-monkey")));
        assertSame(
                List.of("*/*"),
                paths("/%s-docker.%s?resolvePlaceholders=false", names, List.of("yml", "properties", "json")));
        assertThat(valueOf(busbar.get("/vets-service/docker"), "server.port")).isEqualTo("8083");
    }

    @Test
    void aReplyHasAnEtagAndIsCompressedOnRequest() throws IOException {
        Http.Reply plain = busbar.get("/gen1,gen2/p1,p2");
        Http.Reply gzipped = busbar.with("Accept-Encoding", "gzip").get("/gen1,gen2/p1,p2");

        assertThat(new GZIPInputStream(
                                new ByteArrayInputStream(gzipped.response().body()))
                        .readAllBytes())
                .isEqualTo(plain.response().body());
        assertThat(busbar.with("If-None-Match", plain.header("ETag"))
                        .get("/gen1,gen2/p1,p2")
                        .status())
                .isEqualTo(304);
        assertThat(busbar.with("If-None-Match", plain.header("ETag"))
                        .get("/gen1,gen2/p1")
                        .status())
                .isEqualTo(200);
        assertThat(plain.json().path("propertySources").findValuesAsString("name"))
                .noneMatch(name -> name.contains(plain.json().path("version").asString()) || name.contains("snapshot"));
    }

    private static List<String> paths(String format, List<String> firsts, List<String> seconds) {
        return firsts.stream()
                .flatMap(first -> seconds.stream().map(second -> format.formatted(first, second)))
                .toList();
    }

    private void assertSame(List<String> mediaTypes, List<String> paths) {
        assertSoftly(softly -> mediaTypes.forEach(type -> paths.forEach(path -> {
            String expected = describe(stock.with("Accept", type).get(path));
            for (String read : List.of("first", "repeated")) {
                softly.assertThat(describe(busbar.with("Accept", type).get(path)))
                        .as("%s read of %s as %s", read, path, type)
                        .isEqualTo(expected);
            }
        })));
    }

    /** Leaves out the two deliberate differences: error bodies, and the checkout's path in the names of documents. */
    private static String describe(Http.Reply reply) {
        if (reply.status() != 200) {
            return String.valueOf(reply.status());
        }
        String body = new String(reply.response().body(), StandardCharsets.ISO_8859_1);
        return reply.header("Content-Type") + " "
                + body.replaceAll(
                        "Config resource 'file \\[[^']*?/config-repo-\\d+/(?:config-repo-\\d+/)?([^']*)' via location '[^']*'",
                        "$1");
    }
}
