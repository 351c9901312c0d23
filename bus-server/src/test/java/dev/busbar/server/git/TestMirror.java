package dev.busbar.server.git;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;

/** A mirror of a plain folder, for tests in any package. */
public record TestMirror(Path files, Mirror mirror) {

    public static TestMirror in(Path scratch) throws IOException {
        Path files = Files.createDirectories(scratch.resolve("files"));
        return new TestMirror(
                files,
                new Mirror(
                        "test",
                        new PlainFolder(files.toFile(), "main"),
                        scratch.resolve("mirror"),
                        Duration.ofHours(1),
                        Runnable::run,
                        new AtomicLong(),
                        moved -> {}));
    }

    /** Writes paths and contents in turn, and returns the branch as it then stands. */
    public Selection commit(List<String> searchPaths, String... contents) throws IOException {
        for (int i = 0; i < contents.length; i += 2) {
            Files.createDirectories(files.resolve(contents[i]).getParent());
            Files.writeString(files.resolve(contents[i]), contents[i + 1]);
        }
        mirror.fetch().join();
        return new Selection(mirror, "main", mirror.resolve("main"), searchPaths);
    }
}
