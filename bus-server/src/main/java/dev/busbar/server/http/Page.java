package dev.busbar.server.http;

import java.util.List;
import java.util.function.Function;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpStatus;
import org.springframework.web.server.ResponseStatusException;

/**
 * Part of a list.
 *
 * @param next the value of {@code after} that gives the following page; null on the last one
 */
public record Page<T>(List<T> items, @Nullable String next) {

    private static final int MAX_LIMIT = 1_000;

    /**
     * Builds a page.
     *
     * @param fetch gives at most that many items
     * @param cursor names an item's place in the list
     */
    public static <T> Page<T> of(int limit, IntFunction<List<T>> fetch, Function<T, String> cursor) {
        if (limit < 1 || limit > MAX_LIMIT) {
            throw new ResponseStatusException(
                    HttpStatus.BAD_REQUEST, "limit must be from 1 to " + MAX_LIMIT + ", but is " + limit);
        }
        List<T> items = fetch.apply(limit + 1);
        return items.size() <= limit
                ? new Page<>(items, null)
                : new Page<>(items.subList(0, limit), cursor.apply(items.get(limit - 1)));
    }
}
