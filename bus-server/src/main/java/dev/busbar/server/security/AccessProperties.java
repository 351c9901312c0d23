package dev.busbar.server.security;

import dev.busbar.server.settings.SettingsException;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;

/**
 * Who may call the server.
 *
 * @param adminToken token with the admin role; generated into the data folder if not given
 * @param nodeToken token with the node role; generated into the data folder if not given
 * @param tokens further tokens, by the name under which the ledger records them
 * @param anonymousReads whether config may be read without a token
 */
@ConfigurationProperties("busbar.security")
public record AccessProperties(
        String adminToken, String nodeToken, @DefaultValue Map<String, NamedToken> tokens, boolean anonymousReads) {

    /**
     * A token and what it allows.
     *
     * @param token the secret
     * @param role what the token may do
     * @param applications for a node token, patterns for the applications that it may read
     * @param profiles for a node token, patterns for the profiles that it may read
     */
    public record NamedToken(
            @DefaultValue("") String token,
            @DefaultValue("node") Role role,
            @DefaultValue List<String> applications,
            @DefaultValue List<String> profiles) {

        @Override
        public String toString() {
            return role.toString();
        }
    }

    /** The two standard tokens and the named ones. */
    public Map<String, NamedToken> allTokens() {
        Map<String, NamedToken> all = new TreeMap<>(tokens);
        if (all.put("admin", new NamedToken(adminToken, Role.ADMIN, List.of(), List.of())) != null
                || all.put("node", new NamedToken(nodeToken, Role.NODE, List.of(), List.of())) != null) {
            throw new SettingsException(
                    "A token under busbar.security.tokens is named 'admin' or 'node'.",
                    "Rename it, or set busbar.security.admin-token or busbar.security.node-token instead.",
                    null);
        }
        return all;
    }

    @Override
    public String toString() {
        return "AccessProperties" + tokens.keySet();
    }
}
