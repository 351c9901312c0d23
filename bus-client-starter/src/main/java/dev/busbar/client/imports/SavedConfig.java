package dev.busbar.client.imports;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.busbar.bus.checkin.ConfigSet;
import dev.busbar.bus.checkin.SetContent;
import dev.busbar.bus.message.BusJson;
import dev.busbar.bus.message.Digests;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.security.GeneralSecurityException;
import java.security.SecureRandom;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;
import javax.crypto.Cipher;
import javax.crypto.SecretKey;
import javax.crypto.SecretKeyFactory;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.PBEKeySpec;
import javax.crypto.spec.SecretKeySpec;
import org.apache.commons.logging.Log;
import org.jspecify.annotations.Nullable;
import org.springframework.util.Assert;
import org.springframework.util.function.SingletonSupplier;

/**
 * A node's last good config on disk, one file for each server and set.
 *
 * <p>A file is one byte of format version, a 12-byte nonce, and the set's JSON under AES-256-GCM. The key is derived from
 * the node's credential with PBKDF2, and the file's name is authenticated with it, so that files cannot be swapped.
 */
final class SavedConfig {

    private static final byte FORMAT = 1;
    private static final int NONCE_BYTES = 12;
    private static final int ITERATIONS = 10_000;

    private final Path folder;
    private final String server;
    private final Supplier<SecretKey> key;
    private boolean warnedOfReading;
    private boolean warnedOfWriting;

    SavedConfig(Path folder, String server, String credential) {
        this.folder = folder;
        this.server = server;
        this.key = SingletonSupplier.of(() -> deriveKey(credential, server))::obtain;
    }

    /** Null if saving is off, or if the node has no credential with which its secrets could be protected. */
    static @Nullable SavedConfig forServer(SavedConfigProperties settings, ServerAddress address) {
        String credential = address.endpoints().stream()
                .map(ServerAddress.Endpoint::authorization)
                .filter(Objects::nonNull)
                .findFirst()
                .orElse(null);
        return settings.enabled() && credential != null
                ? new SavedConfig(settings.folder(), address.identity(), credential)
                : null;
    }

    boolean hasAny(List<ConfigSet> sets) {
        return sets.stream().map(this::fileOf).anyMatch(Files::exists);
    }

    /** The copies that exist and are whole. */
    Map<ConfigSet, SetContent> read(List<ConfigSet> sets, Log log) {
        Map<ConfigSet, SetContent> copies = new HashMap<>();
        for (ConfigSet set : sets) {
            Path file = fileOf(set);
            try {
                if (Files.exists(file)) {
                    ByteBuffer bytes = ByteBuffer.wrap(Files.readAllBytes(file));
                    Assert.state(bytes.get() == FORMAT, "Unknown format");
                    byte[] nonce = new byte[NONCE_BYTES];
                    bytes.get(nonce);
                    byte[] json = cipher(Cipher.DECRYPT_MODE, nonce, file)
                            .doFinal(bytes.array(), bytes.position(), bytes.remaining());
                    copies.put(set, BusJson.MAPPER.readValue(json, SetContent.class));
                }
            } catch (IOException | GeneralSecurityException | RuntimeException e) {
                if (!warnedOfReading) {
                    log.warn("Ignoring the saved config in " + file
                            + ": it is damaged, or was saved with another token");
                }
                warnedOfReading = true;
            }
        }
        return copies;
    }

    /** Saves what was used, and removes the copies of the node's other sets, which would otherwise be found first. */
    synchronized void write(Collection<ConfigSet> sets, Map<ConfigSet, SetContent> used, Log log) {
        try {
            Files.createDirectories(folder);
            for (ConfigSet set : sets) {
                SetContent content = used.get(set);
                if (content == null) {
                    Files.deleteIfExists(fileOf(set));
                } else {
                    write(content);
                }
            }
        } catch (IOException | GeneralSecurityException e) {
            if (!warnedOfWriting) {
                log.warn(
                        "Cannot save the config in " + folder + ", so this node cannot start while the server is down ("
                                + e + "). Set " + SavedConfigProperties.PREFIX + ".dir to a writable folder.");
            }
            warnedOfWriting = true;
        }
    }

    private void write(SetContent content) throws IOException, GeneralSecurityException {
        Path file = fileOf(content.set());
        byte[] nonce = new byte[NONCE_BYTES];
        new SecureRandom().nextBytes(nonce);
        byte[] sealed = cipher(Cipher.ENCRYPT_MODE, nonce, file).doFinal(BusJson.MAPPER.writeValueAsBytes(content));
        // A temporary file has mode 0600.
        Path temporary = Files.createTempFile(folder, "saving", ".tmp");
        try {
            Files.write(
                    temporary,
                    ByteBuffer.allocate(1 + NONCE_BYTES + sealed.length)
                            .put(FORMAT)
                            .put(nonce)
                            .put(sealed)
                            .array(),
                    StandardOpenOption.SYNC);
            Files.move(temporary, file, StandardCopyOption.ATOMIC_MOVE);
        } finally {
            Files.deleteIfExists(temporary);
        }
    }

    private Path fileOf(ConfigSet set) {
        return folder.resolve(Digests.of(server + " " + set) + ".config");
    }

    private Cipher cipher(int mode, byte[] nonce, Path file) throws GeneralSecurityException {
        Cipher cipher = Cipher.getInstance("AES/GCM/NoPadding");
        cipher.init(mode, key.get(), new GCMParameterSpec(128, nonce));
        cipher.updateAAD(String.valueOf(file.getFileName()).getBytes(UTF_8));
        return cipher;
    }

    private static SecretKey deriveKey(String credential, String server) {
        try {
            PBEKeySpec spec =
                    new PBEKeySpec(credential.toCharArray(), ("busbar " + server).getBytes(UTF_8), ITERATIONS, 256);
            return new SecretKeySpec(
                    SecretKeyFactory.getInstance("PBKDF2WithHmacSHA256")
                            .generateSecret(spec)
                            .getEncoded(),
                    "AES");
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("Every JVM has PBKDF2", e);
        }
    }
}
