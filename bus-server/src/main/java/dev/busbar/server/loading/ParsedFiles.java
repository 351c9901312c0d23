package dev.busbar.server.loading;

import static java.util.Objects.requireNonNull;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.busbar.bus.receipt.Problem;
import dev.busbar.server.git.GitUnavailableException;
import dev.busbar.server.git.Snapshot;
import java.io.IOException;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.util.List;
import org.eclipse.jgit.lib.ObjectId;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.env.PropertiesPropertySourceLoader;
import org.springframework.boot.env.PropertySourceLoader;
import org.springframework.boot.env.YamlPropertySourceLoader;
import org.springframework.boot.origin.OriginTrackedResource;
import org.springframework.core.NestedExceptionUtils;
import org.springframework.core.env.PropertySource;
import org.springframework.core.io.Resource;
import org.yaml.snakeyaml.constructor.DuplicateKeyException;
import org.yaml.snakeyaml.error.MarkedYAMLException;

/** Spring Boot's file parsers, behind a cache by content, so that a file is parsed once however many sets load it. */
abstract class ParsedFiles implements PropertySourceLoader {

    private static final Cache<Key, List<PropertySource<?>>> PARSED = Caffeine.newBuilder()
            .maximumWeight(Weights.share(16))
            .<Key, List<PropertySource<?>>>weigher((key, documents) -> Weights.of(documents))
            .executor(Runnable::run)
            .build();

    private final PropertySourceLoader parser;

    private ParsedFiles(PropertySourceLoader parser) {
        this.parser = parser;
    }

    @Override
    public String[] getFileExtensions() {
        return parser.getFileExtensions();
    }

    @Override
    public List<PropertySource<?>> load(String name, Resource resource) {
        return load(name, resource, null);
    }

    /** Names each document after its path alone: a name that changed with the commit would break stock clients. */
    @Override
    public List<PropertySource<?>> load(String name, Resource resource, @Nullable Charset encoding) {
        SnapshotResource file = (SnapshotResource) ((OriginTrackedResource) resource).getResource();
        return PARSED.get(new Key(file.path(), requireNonNull(file.content()), encoding, getClass()), key -> {
            try {
                if (parser instanceof YamlPropertySourceLoader) {
                    YamlAliases.check(file);
                }
                return parser.load(file.path(), file, encoding);
            } catch (GitUnavailableException | BrokenFileException e) {
                throw e;
            } catch (IOException | RuntimeException | StackOverflowError e) {
                throw new BrokenFileException(describe(file.path(), e));
            }
        });
    }

    private static Problem describe(String path, Throwable failure) {
        if (failure instanceof MarkedYAMLException yaml && yaml.getProblemMark() != null) {
            return new Problem(
                    null,
                    failure instanceof DuplicateKeyException ? "a key appears twice" : "not valid YAML",
                    path + ":" + (yaml.getProblemMark().getLine() + 1));
        }
        Throwable cause = NestedExceptionUtils.getMostSpecificCause(failure);
        return new Problem(
                null,
                cause instanceof CharacterCodingException
                        ? "not valid UTF-8"
                        : cause instanceof Snapshot.TooLargeException
                                ? requireNonNull(cause.getMessage())
                                : "cannot be parsed (" + cause.getClass().getSimpleName() + ")",
                path);
    }

    private record Key(
            String path, ObjectId content, @Nullable Charset encoding, Class<?> format) {}

    static final class YamlFiles extends ParsedFiles {
        YamlFiles() {
            super(new YamlPropertySourceLoader());
        }
    }

    static final class PropertiesFiles extends ParsedFiles {
        PropertiesFiles() {
            super(new PropertiesPropertySourceLoader());
        }
    }
}
