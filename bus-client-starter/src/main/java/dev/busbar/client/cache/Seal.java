package dev.busbar.client.cache;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.busbar.bus.eviction.Hmac;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;
import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import javax.crypto.Cipher;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.SecretKeySpec;

/**
 * Encrypts cache keys with AES-GCM, so that only the application's nodes can read or alter them. Each publisher uses a
 * key derived for it alone, which keeps random nonces safe however large the fleet.
 */
final class Seal {

    private static final int NONCE_BYTES = 12;
    private static final int TAG_BITS = 128;
    private static final SecureRandom RANDOM = new SecureRandom();

    private final byte[] applicationKey;

    Seal(String base64Key) {
        this.applicationKey = Base64.getDecoder().decode(base64Key);
    }

    String close(Collection<String> keys, String publisher, String cache, long number) {
        try {
            ByteArrayOutputStream plain = new ByteArrayOutputStream();
            DataOutputStream out = new DataOutputStream(plain);
            for (String key : keys) {
                // Unlike UTF-8, this keeps a lone surrogate as it is.
                out.writeUTF(key);
            }
            byte[] nonce = new byte[NONCE_BYTES];
            RANDOM.nextBytes(nonce);
            byte[] sealed =
                    cipher(Cipher.ENCRYPT_MODE, nonce, publisher, cache, number).doFinal(plain.toByteArray());
            return Base64.getEncoder()
                    .encodeToString(ByteBuffer.allocate(NONCE_BYTES + sealed.length)
                            .put(nonce)
                            .put(sealed)
                            .array());
        } catch (GeneralSecurityException | IOException e) {
            throw new IllegalStateException("Could not seal a batch of evictions", e);
        }
    }

    /** The keys, or none if they were sealed with another key or have been altered. */
    Optional<List<String>> open(String base64, String publisher, String cache, long number) {
        try {
            byte[] sealed = Base64.getDecoder().decode(base64);
            byte[] plain = cipher(Cipher.DECRYPT_MODE, sealed, publisher, cache, number)
                    .doFinal(sealed, NONCE_BYTES, sealed.length - NONCE_BYTES);
            DataInputStream in = new DataInputStream(new ByteArrayInputStream(plain));
            List<String> keys = new ArrayList<>();
            while (in.available() > 0) {
                keys.add(in.readUTF());
            }
            return Optional.of(keys);
        } catch (GeneralSecurityException | IOException | RuntimeException unreadable) {
            return Optional.empty();
        }
    }

    private Cipher cipher(int mode, byte[] nonce, String publisher, String cache, long number)
            throws GeneralSecurityException {
        Cipher cipher = Cipher.getInstance("AES/GCM/NoPadding");
        cipher.init(
                mode,
                new SecretKeySpec(Hmac.derive(applicationKey, publisher), "AES"),
                new GCMParameterSpec(TAG_BITS, nonce, 0, NONCE_BYTES));
        cipher.updateAAD((number + ":" + cache).getBytes(UTF_8));
        return cipher;
    }
}
