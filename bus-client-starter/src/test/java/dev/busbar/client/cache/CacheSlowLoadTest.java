package dev.busbar.client.cache;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.cache.caffeine.CaffeineCacheManager;

class CacheSlowLoadTest extends PairTest {

    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final CompletableFuture<Boolean> begun = new CompletableFuture<>();
    private final CompletableFuture<String> slowValue = new CompletableFuture<>();

    private String slowLoad() {
        begun.complete(true);
        return slowValue.join();
    }

    private CompletableFuture<String> inBackground(Supplier<String> call) {
        return CompletableFuture.supplyAsync(call, threads);
    }

    private String read(String way, Supplier<String> load) {
        Catalog catalog = catalog(reader);
        return switch (way) {
            case "plain" -> catalog.get(1, load);
            case "sync" -> catalog.getOnce(1, load);
            case "future" -> catalog.getLater(1, () -> inBackground(load)).join();
            case "sync-future" ->
                catalog.getOnceLater(1, () -> inBackground(load)).join();
            default ->
                Optional.ofNullable(items(reader).get(1, String.class)).orElseGet(() -> {
                    String value = load.get();
                    items(reader).put(1, value);
                    return value;
                });
        };
    }

    @ParameterizedTest
    @CsvSource({
        "caffeine, plain, key",
        "caffeine, plain, all",
        "caffeine, sync, key",
        "caffeine, sync, all",
        "caffeine, by-hand, key",
        "async, sync, key",
        "async, future, key",
        "async, sync-future, key",
        "async, sync-future, all",
        "simple, sync, all",
        "simple, future, key",
        "simple, sync-future, key",
        "jcache, plain, key",
        "jcache, sync, all"
    })
    void aLoadThatBeganBeforeAnEvictionCannotPutItsValueBack(String kind, String way, String scope) {
        start("kind=" + kind);
        CompletableFuture<String> slow = inBackground(() -> read(way, this::slowLoad));
        begun.join();

        if (scope.equals("key")) {
            catalog(writer).evict(1);
        } else {
            catalog(writer).evictAll();
        }
        settle();
        CompletableFuture<String> afterReceipt = inBackground(() -> read(way, () -> "new"));
        slowValue.complete("stale");

        assertThat(slow.join()).isEqualTo("stale");
        assertThat(afterReceipt.join()).isEqualTo("new");
        assertThat(read(way, () -> "new")).isEqualTo("new");
    }

    @ParameterizedTest
    @ValueSource(strings = {"plain", "sync", "by-hand"})
    void theEvictionOfOtherKeysDoesNotCostALoadItsValue(String way) {
        start();
        CompletableFuture<String> slow = inBackground(() -> read(way, this::slowLoad));
        begun.join();

        IntStream.range(2, 5_000).forEach(catalog(writer)::evict);
        settle();
        slowValue.complete("good");
        slow.join();

        assertThat(read(way, () -> "loaded again")).isEqualTo("good");
    }

    @Test
    void aLoadingCacheIsGuardedToo() {
        start();
        reader.bean(CaffeineCacheManager.class).setCacheLoader(key -> begun.isDone() ? "new" : slowLoad());
        CompletableFuture<String> slow = inBackground(() -> items(reader).get(1, String.class));
        begun.join();

        catalog(writer).evictAll();
        settle();
        slowValue.complete("stale");
        slow.join();

        assertThat(items(reader).get(1, String.class)).isEqualTo("new");
    }

    @Test
    void aWriteThatAnotherNodesWriteOvertookIsNotKept() {
        start();
        CompletableFuture<String> slow = inBackground(() -> catalog(reader).put(1, this::slowLoad));
        begun.join();

        catalog(writer).put(1, () -> "second");
        settle();
        slowValue.complete("first");
        slow.join();

        assertThat(cached(reader, 1)).isEmpty();
    }

    @Test
    void aWriteThatClearsFirstIsNotKeptIfAnEvictionOvertakesIt() {
        start();
        CompletableFuture<String> slow = inBackground(() -> catalog(reader).replaceAll(1, this::slowLoad));
        begun.join();

        catalog(writer).evict(1);
        settle();
        slowValue.complete("stale");
        slow.join();

        assertThat(cached(reader, 1)).isEmpty();
    }

    @Test
    void aLoadDoesNotOverwriteAWriteOnTheSameNode() {
        start();
        CompletableFuture<String> slow = inBackground(() -> read("plain", this::slowLoad));
        begun.join();

        catalog(reader).put(1, () -> "new");
        slowValue.complete("stale");
        slow.join();

        assertThat(items(reader).get(1, String.class)).isEqualTo("new");
    }

    @Test
    void aStaleValueIsHiddenUntilItsLoadHasTakenItOutAgain() {
        Map<Object, Object> entries = new HashMap<>();
        LoadGuard guard = new LoadGuard(false);
        LoadGuard.Load load = guard.begin(1, guard.stamp());
        assertThat(guard.staleLoad(1)).isNull();

        guard.evicting(1);
        entries.put(1, "stale");
        assertThat(guard.staleLoad(1)).isEqualTo(load);
        guard.end(load, entries::remove);

        assertThat(entries).isEmpty();
        assertThat(guard.staleLoad(1)).isNull();
    }

    @AfterEach
    void stopThreads() {
        slowValue.complete("unused");
        threads.shutdownNow();
    }
}
