package dev.busbar.server.git;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.busbar.bus.checkin.ConfigSet;
import dev.busbar.server.ledger.StateStore;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.eclipse.jgit.lib.Repository;
import org.jspecify.annotations.Nullable;
import org.springframework.cloud.config.server.environment.JGitEnvironmentRepository;
import org.springframework.cloud.config.server.environment.MultipleJGitEnvironmentProperties;
import org.springframework.cloud.config.server.environment.MultipleJGitEnvironmentRepository;
import org.springframework.cloud.config.server.environment.NoSuchLabelException;
import org.springframework.cloud.config.server.support.ScmUriUtils;
import org.springframework.util.PatternMatchUtils;
import org.springframework.util.StringUtils;

/** Chooses the repository and commit for a request, by the stock settings: patterns, placeholders and default labels. */
public final class Repositories {

    private static final String DISCOVERED = "repository";

    private final StateStore store;
    private final MultipleJGitEnvironmentRepository defaults;
    private final MultipleJGitEnvironmentProperties properties;
    private final Mirrors mirrors;

    /** @param defaults the stock repository, which serves only as parsed settings and is never read from */
    Repositories(
            MultipleJGitEnvironmentRepository defaults,
            MultipleJGitEnvironmentProperties properties,
            Mirrors mirrors,
            StateStore store) {
        this.store = store;
        this.properties = properties;
        this.defaults = defaults;
        this.mirrors = mirrors;
        allSettings()
                .filter(settings -> !isTemplate(settings))
                .forEach(settings -> mirrors.of(settings.getUri(), settings));
        // The request that led to a repository is stored, not its URI, which may hold a password.
        store.load(DISCOVERED, ConfigSet.class).forEach(this::mirrorsOf);
    }

    /** Brings the mirrors that could serve the set up to date, as far as a read may wait. Returns those that it asked. */
    public List<Mirror> freshen(ConfigSet set) {
        return visit(
                set,
                candidate -> {
                    if (isTemplate(candidate.settings()) && mirrors.discover(candidate.uri(), candidate.settings())) {
                        store.save(DISCOVERED, ScmUriUtils.maskUserInfo(candidate.uri()), set);
                    }
                },
                Mirror::freshen);
    }

    private List<Mirror> visit(ConfigSet set, Consumer<Candidate> beforeOpening, Consumer<Mirror> beforeAsking) {
        Set<Mirror> asked = new LinkedHashSet<>();
        for (ConfigSet one : byLabel(set)) {
            for (Candidate candidate : candidates(one)) {
                beforeOpening.accept(candidate);
                Mirror mirror = mirrors.known(candidate.uri(), candidate.settings());
                if (mirror != null && asked.add(mirror)) {
                    beforeAsking.accept(mirror);
                }
                if (mirror != null && candidate.selectFrom(mirror) != null) {
                    break;
                }
            }
        }
        return List.copyOf(asked);
    }

    /**
     * The commits that the set's labels name, the label that wins first. It never reaches the network.
     *
     * @throws NoSuchLabelException if no repository has one of the labels
     */
    public List<Selection> select(ConfigSet set) {
        List<Selection> selections = new ArrayList<>();
        List<ConfigSet> labels = byLabel(set);
        for (ConfigSet one : labels) {
            Selection selection = selectOne(one);
            if (selection != null) {
                selections.add(0, selection);
            } else if (labels.size() == 1 || !candidates(one).get(0).skipsMissingLabels()) {
                throw new NoSuchLabelException("No such repository or label: " + one);
            }
        }
        return selections;
    }

    private @Nullable Selection selectOne(ConfigSet set) {
        for (Candidate candidate : candidates(set)) {
            Mirror mirror = mirrors.known(candidate.uri(), candidate.settings());
            // Falling through to another repository would serve wrong config without a word.
            if (mirror != null && mirror.refs().isEmpty() && !mirror.status().isCurrent()) {
                throw new GitUnavailableException(
                        requireNonNullElse(mirror.status().failure(), mirror.name() + " has not been fetched yet"),
                        null);
            }
            Selection selection = mirror == null ? null : candidate.selectFrom(mirror);
            if (selection != null) {
                return selection;
            }
        }
        return null;
    }

    /** The open mirrors that could serve the set, up to the first that has each label. It never reaches the network. */
    public List<Mirror> mirrorsOf(ConfigSet set) {
        return visit(set, candidate -> {}, mirror -> {});
    }

    /** Whether some URI has a placeholder, so that there can be repositories which this server has never opened. */
    public boolean hasTemplates() {
        return allSettings().anyMatch(Repositories::isTemplate);
    }

    private Stream<JGitEnvironmentRepository> allSettings() {
        return Stream.concat(Stream.of(defaults), defaults.getRepos().values().stream());
    }

    /** Each label is looked for on its own. The default label can be a list too. */
    private List<ConfigSet> byLabel(ConfigSet set) {
        String labels = candidates(set).get(0).label();
        return labels.contains(",")
                ? Arrays.stream(StringUtils.tokenizeToStringArray(labels, ","))
                        .map(label -> new ConfigSet(set.name(), set.profiles(), label))
                        .toList()
                : List.of(set);
    }

    /** A branch of a mirror, with the search paths of each setting that can name that mirror. */
    public List<Selection> selectBranch(Mirror mirror, String branch) {
        Mirror.Head head = mirror.resolve(branch);
        return head == null
                ? List.of()
                : allSettings()
                        .filter(settings -> PatternMatchUtils.simpleMatch(
                                settings.getMaskedUri().replaceAll("\\{\\w+}", "*"), mirror.name()))
                        .map(settings ->
                                new Selection(mirror, Repository.shortenRefName(branch), head, searchPaths(settings)))
                        .toList();
    }

    private static List<String> searchPaths(JGitEnvironmentRepository settings) {
        return Stream.concat(
                        Stream.of("/"),
                        Stream.ofNullable(settings.getSearchPaths()).flatMap(Arrays::stream))
                .distinct()
                .toList();
    }

    private List<Candidate> candidates(ConfigSet set) {
        List<Candidate> candidates = new ArrayList<>();
        defaults.getRepos().forEach((key, settings) -> {
            if (!settings.matches(set.name(), set.profiles(), set.label())) {
                return;
            }
            List<String> profiles = set.profileNames();
            if (isTemplate(settings)) {
                for (int i = profiles.size() - 1; i >= 0; i--) {
                    candidates.add(candidate(key, settings, set, profiles.get(i)));
                }
            } else if (PatternMatchUtils.simpleMatch(settings.getPattern(), set.name() + "/" + set.profiles())) {
                candidates.add(candidate(key, settings, set, set.profiles()));
            }
        });
        candidates.add(candidate(null, defaults, set, set.profiles()));
        return candidates;
    }

    private Candidate candidate(
            @Nullable String key, JGitEnvironmentRepository settings, ConfigSet set, String profile) {
        String label = requireNonNullElse(set.label(), settings.getDefaultLabel());
        String uri = settings.getUri()
                .replace("{application}", set.name())
                .replace("{profile}", profile)
                .replace("{label}", label);
        return new Candidate(
                uri,
                label,
                settings,
                (key == null ? properties : requireNonNull(properties.getRepos().get(key)))
                        .isContinueOnMultipleLabelFailure());
    }

    private static boolean isTemplate(JGitEnvironmentRepository settings) {
        return settings.getUri().contains("{");
    }

    private record Candidate(String uri, String label, JGitEnvironmentRepository settings, boolean skipsMissingLabels) {

        @Nullable
        Selection selectFrom(Mirror mirror) {
            Mirror.Head head = mirror.resolve(label);
            if (head == null && label.equals("main") && settings.isTryMasterBranch()) {
                head = mirror.resolve("master");
            }
            return head == null ? null : new Selection(mirror, label, head, searchPaths(settings));
        }
    }
}
