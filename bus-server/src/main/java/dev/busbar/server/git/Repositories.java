package dev.busbar.server.git;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.busbar.bus.checkin.ConfigSet;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.eclipse.jgit.lib.Repository;
import org.jspecify.annotations.Nullable;
import org.springframework.cloud.config.server.environment.JGitEnvironmentRepository;
import org.springframework.cloud.config.server.environment.MultipleJGitEnvironmentProperties;
import org.springframework.cloud.config.server.environment.MultipleJGitEnvironmentRepository;
import org.springframework.cloud.config.server.environment.NoSuchLabelException;
import org.springframework.util.PatternMatchUtils;
import org.springframework.util.StringUtils;

/** Chooses the repository and commit for a request, by the stock settings: patterns, placeholders and default labels. */
public final class Repositories {

    private final MultipleJGitEnvironmentRepository defaults;
    private final MultipleJGitEnvironmentProperties properties;
    private final Mirrors mirrors;

    /** @param defaults the stock repository, which serves only as parsed settings and is never read from */
    Repositories(
            MultipleJGitEnvironmentRepository defaults, MultipleJGitEnvironmentProperties properties, Mirrors mirrors) {
        this.properties = properties;
        this.defaults = defaults;
        this.mirrors = mirrors;
        Stream.concat(Stream.of(defaults), defaults.getRepos().values().stream())
                .filter(settings -> !isTemplate(settings))
                .forEach(settings -> mirrors.of(settings.getUri(), settings));
    }

    /** Brings the mirrors that could serve the set up to date, as far as a read may wait. Returns those that it asked. */
    public List<Mirror> freshen(ConfigSet set) {
        List<Mirror> asked = new ArrayList<>();
        for (Candidate candidate : candidates(set)) {
            if (isTemplate(candidate.settings())) {
                mirrors.discover(candidate.uri(), candidate.settings());
            }
            Mirror mirror = mirrors.known(candidate.uri(), candidate.settings());
            if (mirror != null) {
                mirror.freshen();
                asked.add(mirror);
                if (!select(candidate, mirror, set).isEmpty()) {
                    break;
                }
            }
        }
        return asked;
    }

    /**
     * The commits that the set's labels name, the label that wins first. It never reaches the network.
     *
     * @throws NoSuchLabelException if no repository has the labels
     */
    public List<Selection> select(ConfigSet set) {
        for (Candidate candidate : candidates(set)) {
            Mirror mirror = mirrors.known(candidate.uri(), candidate.settings());
            if (mirror == null) {
                continue;
            }
            // Falling through to another repository would serve wrong config without a word.
            if (mirror.refs().isEmpty() && !mirror.status().isCurrent()) {
                throw new GitUnavailableException(
                        requireNonNullElse(mirror.status().failure(), mirror.name() + " has not been fetched yet"),
                        null);
            }
            List<Selection> selections = select(candidate, mirror, set);
            if (!selections.isEmpty()) {
                return selections;
            }
        }
        throw new NoSuchLabelException("No such repository or label: " + set);
    }

    /** A branch of a mirror, with the search paths of each setting that can name that mirror. */
    public List<Selection> selectBranch(Mirror mirror, String branch) {
        Mirror.Head head = mirror.resolve(branch);
        return head == null
                ? List.of()
                : Stream.concat(Stream.of(defaults), defaults.getRepos().values().stream())
                        .filter(settings -> PatternMatchUtils.simpleMatch(
                                settings.getMaskedUri().replaceAll("\\{\\w+}", "*"), mirror.name()))
                        .map(settings ->
                                new Selection(mirror, Repository.shortenRefName(branch), head, searchPaths(settings)))
                        .toList();
    }

    private static List<Selection> select(Candidate candidate, Mirror mirror, ConfigSet set) {
        JGitEnvironmentRepository settings = candidate.settings();
        List<Selection> selections = new ArrayList<>();
        for (String label :
                StringUtils.tokenizeToStringArray(requireNonNullElse(set.label(), settings.getDefaultLabel()), ",")) {
            String name = label.equals("main") && settings.isTryMasterBranch() && mirror.resolve(label) == null
                    ? "master"
                    : label;
            Mirror.Head head = mirror.resolve(name);
            if (head != null) {
                selections.add(0, new Selection(mirror, label, head, searchPaths(settings)));
            } else if (!candidate.skipsMissingLabels()) {
                return List.of();
            }
        }
        return selections;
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
        String uri = settings.getUri()
                .replace("{application}", set.name())
                .replace("{profile}", profile)
                .replace("{label}", requireNonNullElse(set.label(), settings.getDefaultLabel()));
        return new Candidate(
                uri,
                settings,
                (key == null ? properties : requireNonNull(properties.getRepos().get(key)))
                        .isContinueOnMultipleLabelFailure());
    }

    private static boolean isTemplate(JGitEnvironmentRepository settings) {
        return settings.getUri().contains("{");
    }

    private record Candidate(String uri, JGitEnvironmentRepository settings, boolean skipsMissingLabels) {}
}
