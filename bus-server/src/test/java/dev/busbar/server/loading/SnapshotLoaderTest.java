package dev.busbar.server.loading;

import static org.assertj.core.api.Assertions.assertThat;

import dev.busbar.bus.checkin.ConfigSet;
import dev.busbar.server.git.Snapshot;
import dev.busbar.server.git.TestMirror;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.core.env.StandardEnvironment;

class SnapshotLoaderTest {

    @TempDir
    Path scratch;

    @Test
    void ordinaryAliasesWork() throws IOException {
        Loaded loaded = load("defaults: &shared {size: 3}\npool:\n  <<: *shared\n  name: a");

        assertThat(loaded.sources().get(0).getProperty("pool.size")).isEqualTo(3);
    }

    @Test
    void aliasesThatMultiplyOrContainThemselvesAreRefused() throws IOException {
        String multiplying = "a0: &a0 [x, x]\n"
                + IntStream.range(1, 40)
                        .mapToObj(i -> "a%d: &a%1$d [*a%d, *a%2$d]\n".formatted(i, i - 1))
                        .collect(Collectors.joining());

        for (String yaml : List.of(multiplying, "a: &a {b: *a}")) {
            assertThat(load(yaml).failure()).hasToString("its aliases expand to more than 200000 values (orders.yml)");
        }
    }

    @Test
    void aFaultIsNamedByKindAndLineWithoutTheFilesText() throws IOException {
        assertThat(load("a: 1\nb: *hunter2").failure()).hasToString("not valid YAML (orders.yml:2)");
        assertThat(load("a: 1\nb: 2\na: hunter2").failure()).hasToString("a key appears twice (orders.yml:3)");
        assertThat(load("spring.profiles: prod").failure())
                .hasToString("spring.profiles: not allowed here (orders.yml:1)");
    }

    @Test
    void aResultHoldsForACommitThatChangesOnlyFilesItDidNotLookFor() throws IOException {
        TestMirror repository = TestMirror.in(scratch);
        Loaded loaded = load(repository, "a: 1");

        assertThat(loaded.holdsFor(
                        repository
                                .commit(List.of(), "billing.yml", "a: 2")
                                .head()
                                .snapshot(),
                        List.of("")))
                .isTrue();
        assertThat(loaded.holdsFor(
                        repository
                                .commit(List.of(), "orders-prod.yml", "a: 3")
                                .head()
                                .snapshot(),
                        List.of("")))
                .isFalse();
    }

    private Loaded load(String yaml) throws IOException {
        return load(TestMirror.in(scratch), yaml);
    }

    private static Loaded load(TestMirror repository, String yaml) throws IOException {
        Snapshot snapshot =
                repository.commit(List.of(), "orders.yml", yaml).head().snapshot();
        return new SnapshotLoader(new StandardEnvironment())
                .load(snapshot, List.of(""), new ConfigSet("orders", "prod", null));
    }
}
