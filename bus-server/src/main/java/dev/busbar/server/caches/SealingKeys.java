package dev.busbar.server.caches;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.busbar.bus.eviction.Hmac;
import dev.busbar.server.settings.BusbarProperties;
import dev.busbar.server.settings.SecretFiles;
import java.util.Base64;
import org.springframework.stereotype.Component;

/** Derives each application's sealing key from one secret. That stays out of the ledger, which is often copied. */
@Component
class SealingKeys {

    private final byte[] secret;

    SealingKeys(BusbarProperties settings) {
        this.secret =
                SecretFiles.readOrCreate(settings.inDataDir("sealing-secret")).getBytes(UTF_8);
    }

    /** The key in Base64. */
    String of(String application) {
        return Base64.getEncoder().encodeToString(Hmac.derive(secret, application));
    }
}
