package dev.busbar.harness;

import java.io.File;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;

/** A release of Spring Boot and Spring Cloud, whose class paths Maven resolves on demand. */
public record Stack(String boot, String cloud) {

    public static final Stack CURRENT = new Stack("4.2.0", "2026.0.0");

    /** The stock config client and bus, and the fixtures. */
    public String stockNode() {
        return join(resolve("node"), Project.classes("system-tests"));
    }

    /** The same with the starter added. */
    public String starterNode() {
        return join(stockNode(), Project.classes("bus-client-starter"), Project.classes("custom-events"));
    }

    public String stockServer() {
        return join(resolve("config-server"), Project.classes("system-tests"));
    }

    String resolve(String profile) {
        Path pom = Project.ROOT.resolve("system-tests/class-paths/pom.xml");
        Path file =
                Project.ROOT.resolve("system-tests/target/class-paths/" + profile + "-" + boot + "-" + cloud + ".txt");
        if (file.toFile().lastModified() < pom.toFile().lastModified()) {
            String home = System.getProperty("maven.home");
            List<String> command = new ArrayList<>(List.of(
                    home == null ? "mvn" : Path.of(home, "bin", "mvn").toString(),
                    "--batch-mode",
                    "--quiet",
                    "--file",
                    pom.toString(),
                    "-P" + profile,
                    "-Dboot.version=" + boot,
                    "-Dcloud.version=" + cloud,
                    "org.apache.maven.plugins:maven-dependency-plugin:3.11.0:build-classpath",
                    "-Dmdep.outputFile=" + file));
            Optional.ofNullable(System.getProperty("maven.repo.local"))
                    .ifPresent(local -> command.add("-Dmaven.repo.local=" + local));
            Child.run(Project.ROOT, command.toArray(String[]::new));
            file.toFile().setLastModified(System.currentTimeMillis());
        }
        return Io.read(file);
    }

    private static String join(Object... parts) {
        return Arrays.stream(parts).map(Object::toString).collect(Collectors.joining(File.pathSeparator));
    }
}
