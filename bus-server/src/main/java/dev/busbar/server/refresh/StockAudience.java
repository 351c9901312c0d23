package dev.busbar.server.refresh;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.busbar.bus.message.Destinations;
import dev.busbar.bus.message.Envelope;
import dev.busbar.server.git.Selection;
import dev.busbar.server.git.Snapshot;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.eclipse.jgit.lib.ObjectId;
import org.springframework.util.AntPathMatcher;
import org.springframework.util.StringUtils;

/** Works out which stock clients a change may reach. Nobody knows them all, so it goes by files and errs towards more. */
final class StockAudience {

    private static final int MAX_NAMES = 50;
    private static final AntPathMatcher PATHS = new AntPathMatcher();
    private static final Pattern CONFIG_FILE = Pattern.compile(".*\\.(ya?ml|properties|xml)");

    /** Whether a file's content has the word that an import needs. */
    private final Cache<ObjectId, Boolean> importers =
            Caffeine.newBuilder().maximumSize(100_000).executor(Runnable::run).build();

    static boolean isConfigFile(String path) {
        return CONFIG_FILE.matcher(path).matches();
    }

    /** The completed destinations for files that changed on a branch. */
    Set<String> destinations(Selection branch, List<String> changedFiles) {
        Set<String> names = new TreeSet<>();
        List<String> references =
                changedFiles.isEmpty() ? List.of() : references(branch.head().snapshot());
        for (String path : changedFiles) {
            if (references.stream().anyMatch(text -> mayReferTo(text, path))) {
                return Set.of(Envelope.EVERYONE);
            }
            if (isConfigFile(path)) {
                branch.searchPaths().forEach(searchPath -> names.addAll(names(searchPath, path)));
            }
        }
        return names.contains(Envelope.EVERYONE) || names.size() > MAX_NAMES
                ? Set.of(Envelope.EVERYONE)
                : names.stream().map(Destinations::complete).collect(Collectors.toSet());
    }

    /** The applications that load the file through this search path. */
    static List<String> names(String searchPath, String path) {
        String pattern = StringUtils.cleanPath("/" + searchPath + "/{file}").replaceAll("/+", "/");
        if (!PATHS.match(pattern, "/" + path)) {
            return List.of();
        }
        Map<String, String> parts = PATHS.extractUriTemplateVariables(pattern, "/" + path);
        if (parts.containsKey("application")) {
            return List.of(parts.get("application"));
        }
        String stem = StringUtils.stripFilenameExtension(path.substring(path.lastIndexOf('/') + 1));
        if (stem.equals("application") || stem.startsWith("application-")) {
            return List.of(Envelope.EVERYONE);
        }
        // Any dash may be the one between the name and a profile.
        return IntStream.rangeClosed(1, stem.length())
                .filter(end -> end == stem.length() || stem.charAt(end) == '-')
                .mapToObj(end -> stem.substring(0, end))
                .toList();
    }

    /** The text of every link and of every config file that may import another. */
    private List<String> references(Snapshot snapshot) {
        List<String> texts = new ArrayList<>();
        snapshot.forEachFile((name, content, link) -> {
            if (link || importers.get(content, id -> isConfigFile(name) && mentionsImport(snapshot, id))) {
                texts.add(new String(snapshot.content(content), UTF_8));
            }
        });
        return texts;
    }

    private static boolean mentionsImport(Snapshot snapshot, ObjectId content) {
        try {
            return new String(snapshot.content(content), UTF_8).contains("import");
        } catch (Snapshot.TooLargeException notServed) {
            return false;
        }
    }

    /** An import names a file, the file that it is a profile's variant of, or its folder. */
    private static boolean mayReferTo(String text, String path) {
        List<String> segments = List.of(StringUtils.delimitedListToStringArray(path, "/"));
        String file = segments.get(segments.size() - 1);
        if (!isConfigFile(file)) {
            return text.contains(file);
        }
        String extension = file.substring(file.lastIndexOf('.'));
        return names("/", file).stream().anyMatch(stem -> text.contains(stem + extension))
                || (segments.size() > 1
                        && Pattern.compile("(^|\\W)" + Pattern.quote(segments.get(segments.size() - 2)) + "(/|$)")
                                .matcher(text)
                                .find());
    }
}
