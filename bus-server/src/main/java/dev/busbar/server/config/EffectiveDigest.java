package dev.busbar.server.config;

import dev.busbar.bus.message.Digests;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.springframework.core.env.PropertySource;

/** A digest of what a client ends up with. Comments, line numbers and overridden values do not change it. */
final class EffectiveDigest {

    private EffectiveDigest() {}

    /** @param sources highest precedence first */
    static String of(List<PropertySource<?>> sources, List<String> profiles) {
        StringBuilder text = new StringBuilder();
        Set<String> taken = new HashSet<>();
        Set<String> takenByProfile = new HashSet<>();
        for (PropertySource<?> source : sources) {
            // A client moves sources that are named after a profile to the front, so only their like can hide them.
            boolean ofProfile =
                    profiles.stream().anyMatch(profile -> source.getName().contains("-" + profile));
            Set<String> hidden = ofProfile ? takenByProfile : taken;
            int start = text.length();
            ((Map<?, ?>) source.getSource()).forEach((key, value) -> {
                String name = key.toString();
                // The first source that has a list supplies all of it, so equal items can still differ in effect.
                if (!hidden.contains(name) || name.contains("[") || name.startsWith("spring.")) {
                    String content = value.toString();
                    text.append(name.length())
                            .append(':')
                            .append(name)
                            .append(content.length())
                            .append(':')
                            .append(content);
                }
                taken.add(name);
                if (ofProfile) {
                    takenByProfile.add(name);
                }
            });
            if (text.length() > start) {
                text.append('@').append(source.getName()).append('\n');
            }
        }
        return Digests.of(text.toString());
    }
}
