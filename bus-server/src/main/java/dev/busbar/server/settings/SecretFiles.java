package dev.busbar.server.settings;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.security.SecureRandom;
import java.util.HexFormat;

/** Secrets that are generated once and kept in the data folder, readable by their owner alone. */
public final class SecretFiles {

    private SecretFiles() {}

    public static String readOrCreate(Path file) {
        try {
            if (Files.notExists(file)) {
                create(file);
            }
            return Files.readString(file).strip();
        } catch (IOException e) {
            throw new SettingsException(
                    "Cannot read or create " + file + " (" + e + ").",
                    "Point busbar.data-dir at a folder that the server may write to.",
                    e);
        }
    }

    /** Creates a folder that only its owner can enter. One that exists is left as it is. */
    static Path privateFolder(Path folder) throws IOException {
        if (Files.notExists(folder)) {
            Files.createDirectories(folder);
            if (folder.getFileSystem().supportedFileAttributeViews().contains("posix")) {
                Files.setPosixFilePermissions(folder, PosixFilePermissions.fromString("rwx------"));
            }
        }
        return folder;
    }

    private static void create(Path file) throws IOException {
        Path folder = privateFolder(requireNonNull(file.getParent()));
        byte[] secret = new byte[24];
        new SecureRandom().nextBytes(secret);
        // A temporary file has mode 0600, and the move means that a crash never leaves half a secret.
        Path temporary = Files.createTempFile(folder, "secret", ".tmp");
        Files.writeString(temporary, HexFormat.of().formatHex(secret) + "\n", StandardOpenOption.SYNC);
        Files.move(temporary, file, StandardCopyOption.ATOMIC_MOVE);
    }
}
