package dev.busbar.client.imports;

import dev.busbar.bus.checkin.ConfigSet;
import dev.busbar.bus.checkin.SetContent;
import dev.busbar.bus.receipt.Problem;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** One run of Spring Boot's config loading: the first, or a refresh. It records what the run did. */
final class Load {

    /** Content that the server has sent along, which saves fetching it. */
    final Map<ConfigSet, SetContent> given;

    /** The names of the property sources that were there before imports were processed. */
    final List<String> base = new ArrayList<>();

    /** The names of the property sources that files and imports added, highest precedence first. */
    final Set<String> imported = new LinkedHashSet<>();

    /** Every request that the node makes of its server, in order. */
    final Set<ConfigSet> sets = new LinkedHashSet<>();

    /** The content that was used. */
    final Map<ConfigSet, SetContent> contents = new LinkedHashMap<>();

    final List<Problem> failures = new ArrayList<>();

    /** Whether a failure may pass by itself. */
    boolean worthRetrying;

    boolean usedSavedCopy;

    Load(Map<ConfigSet, SetContent> given) {
        this.given = given;
    }

    void fail(Problem problem, boolean passing) {
        failures.add(problem);
        worthRetrying |= passing;
    }
}
