package dev.busbar.server.config;

import dev.busbar.bus.checkin.ConfigSet;
import dev.busbar.server.loading.SnapshotResource;
import dev.busbar.server.settings.ConditionalOnSnapshots;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;
import org.eclipse.jgit.lib.ObjectId;
import org.jspecify.annotations.Nullable;
import org.springframework.cloud.config.server.config.ConfigServerProperties;
import org.springframework.cloud.config.server.resource.NoSuchResourceException;
import org.springframework.cloud.config.server.resource.ResourceRepository;
import org.springframework.cloud.config.server.support.PathUtils;
import org.springframework.core.io.Resource;
import org.springframework.stereotype.Component;
import org.springframework.util.StringUtils;

/** Finds plain files as the stock server does: folder by folder, with a profile's variant before the file itself. */
@Component
@ConditionalOnSnapshots
class SnapshotFiles implements ResourceRepository {

    private final SnapshotEnvironments environments;
    private final boolean reverseOrder;

    SnapshotFiles(SnapshotEnvironments environments, ConfigServerProperties settings) {
        this.environments = environments;
        this.reverseOrder = settings.isReverseLocationOrder();
    }

    @Override
    public Resource findOne(String application, String profile, @Nullable String label, String path) {
        ConfigSet set = new ConfigSet(application, profile, label);
        if (StringUtils.hasText(path) && !PathUtils.isInvalidPath(path) && !PathUtils.isInvalidEncodedPath(path)) {
            for (Resolver.Resolution resolution : environments.resolve(set, List.of())) {
                List<String> folders =
                        new ArrayList<>(resolution.served().loaded().folders());
                if (reverseOrder) {
                    Collections.reverse(folders);
                }
                for (String file : candidates(folders, set, path)) {
                    ObjectId content = resolution.snapshot().file(file);
                    if (content != null) {
                        return new SnapshotResource(resolution.snapshot(), file, content);
                    }
                }
            }
        }
        throw new NoSuchResourceException("Not found: " + path);
    }

    private static List<String> candidates(List<String> folders, ConfigSet set, String path) {
        String stem = StringUtils.stripFilenameExtension(path);
        List<String> variants = Stream.concat(
                        set.profileNames().stream()
                                .map(profile -> profile.equals("default")
                                        ? path
                                        : stem + "-" + profile + path.substring(stem.length())),
                        Stream.of(path))
                .toList();
        return folders.stream()
                .flatMap(folder -> variants.stream().map(variant -> folder + variant))
                .toList();
    }
}
