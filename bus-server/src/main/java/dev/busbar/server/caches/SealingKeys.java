package dev.busbar.server.caches;

import dev.busbar.bus.eviction.Hmac;
import dev.busbar.server.ledger.Ledger;
import dev.busbar.server.ledger.StateStore;
import java.security.SecureRandom;
import java.util.Base64;
import java.util.List;
import org.springframework.stereotype.Component;

/** Derives each application's sealing key from one secret, which is drawn once and kept with the server's state. */
@Component
class SealingKeys {

    private static final String KIND = "sealing-secret";

    private final byte[] secret;

    SealingKeys(StateStore store, Ledger ledger) {
        List<byte[]> stored = store.load(KIND, byte[].class);
        if (stored.isEmpty()) {
            secret = new byte[32];
            new SecureRandom().nextBytes(secret);
            store.save(KIND, KIND, secret);
            ledger.flush().join();
        } else {
            secret = stored.get(0);
        }
    }

    /** The key in Base64. */
    String of(String application) {
        return Base64.getEncoder().encodeToString(Hmac.derive(secret, application));
    }
}
