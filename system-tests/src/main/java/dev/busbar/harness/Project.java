package dev.busbar.harness;

import static java.util.Objects.requireNonNullElse;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;

/** Finds what the build has made. */
public final class Project {

    /** The root of the checkout. */
    public static final Path ROOT = Stream.iterate(Path.of("").toAbsolutePath(), Objects::nonNull, Path::getParent)
            .filter(folder -> Files.isDirectory(folder.resolve("system-tests")))
            .findFirst()
            .orElseThrow(() -> new IllegalStateException("Run this inside the Busbar checkout"));

    private Project() {}

    /** The executable jar of a module. */
    public static Path jar(String module) {
        return ROOT.resolve(module).resolve("target").resolve(module + ".jar");
    }

    public static Path classes(String module) {
        return ROOT.resolve(module).resolve("target").resolve("classes");
    }

    /** A program on the PATH. */
    public static Optional<Path> program(String name) {
        return Arrays.stream(requireNonNullElse(System.getenv("PATH"), "").split(File.pathSeparator))
                .map(folder -> Path.of(folder, name))
                .filter(Files::isExecutable)
                .findFirst();
    }
}
