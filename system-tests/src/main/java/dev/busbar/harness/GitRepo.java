package dev.busbar.harness;

import static java.util.Objects.requireNonNull;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.stream.Stream;

/** A scratch git repository, driven through the git command. */
public record GitRepo(Path folder) {

    public static GitRepo init(Path folder) {
        GitRepo repo = new GitRepo(Io.call(() -> Files.createDirectories(folder)));
        repo.git("init", "--quiet");
        repo.git("symbolic-ref", "HEAD", "refs/heads/main");
        return repo;
    }

    /** A repository whose first commit has the files of another folder. */
    public static GitRepo copyOf(Path source, Path folder) {
        GitRepo repo = init(folder);
        for (File file : requireNonNull(source.toFile().listFiles(File::isFile))) {
            Io.call(() -> Files.copy(file.toPath(), folder.resolve(file.getName())));
        }
        repo.commit();
        return repo;
    }

    public String uri() {
        return folder.toUri().toString().replaceFirst("/$", "");
    }

    /**
     * Writes files and commits everything. Returns the commit's id.
     *
     * @param files paths and contents in turn
     */
    public String commit(String... files) {
        for (int i = 0; i < files.length; i += 2) {
            Io.write(folder.resolve(files[i]), files[i + 1]);
        }
        git("add", "--all");
        git("commit", "--quiet", "--allow-empty", "--no-verify", "--message", "Change the config");
        return git("rev-parse", "HEAD");
    }

    public String git(String... arguments) {
        Stream<String> git = Stream.of(
                "git",
                "-c",
                "user.name=Busbar",
                "-c",
                "user.email=busbar@example.com",
                "-c",
                "commit.gpgsign=false",
                "-c",
                "core.autocrlf=false",
                "-c",
                "gc.auto=0");
        return Child.run(folder, Stream.concat(git, Arrays.stream(arguments)).toArray(String[]::new));
    }
}
