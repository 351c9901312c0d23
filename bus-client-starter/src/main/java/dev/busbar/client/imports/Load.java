package dev.busbar.client.imports;

import dev.busbar.bus.checkin.ConfigSet;
import dev.busbar.bus.checkin.SetContent;
import dev.busbar.bus.receipt.Problem;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.springframework.boot.context.config.ConfigData;
import org.springframework.core.env.MutablePropertySources;
import org.springframework.core.env.PropertySource;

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

    private final Set<String> outdated = new HashSet<>();
    private final Map<String, PropertySource<?>> corrections = new HashMap<>();

    Load(Map<ConfigSet, SetContent> given) {
        this.given = given;
    }

    /** Records an answer of the server. */
    void fetched(SetContent content, ConfigData data) {
        SetContent earlier = contents.values().stream()
                .filter(other -> other.set().name().equals(content.set().name())
                        && Objects.equals(other.set().label(), content.set().label()))
                .filter(other -> !Objects.equals(other.revision(), content.revision()))
                .findFirst()
                .orElse(null);
        if (earlier != null) {
            contents.remove(earlier.set());
            earlier.sources().forEach(source -> outdated.add(GivenContent.PREFIX + source.name()));
            data.getPropertySources().forEach(source -> corrections.put(source.getName(), source));
        }
        contents.put(content.set(), content);
    }

    /**
     * The stock client asks for the default profile first, and that answer's files win over those of the second. If the
     * two come from different commits, because one set is held or a push came between them, the second is made to win.
     */
    void keepToOneCommit(MutablePropertySources sources) {
        outdated.stream().filter(name -> !corrections.containsKey(name)).forEach(sources::remove);
        corrections.forEach((name, source) -> {
            if (sources.contains(name)) {
                sources.replace(name, source);
            }
        });
    }

    void fail(Problem problem, boolean passing) {
        failures.add(problem);
        worthRetrying |= passing;
    }
}
