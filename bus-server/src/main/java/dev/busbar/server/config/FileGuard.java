package dev.busbar.server.config;

import dev.busbar.bus.checkin.ConfigSet;
import dev.busbar.server.loading.SnapshotResource;
import dev.busbar.server.security.Caller;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.cloud.config.server.resource.ResourceRepository;
import org.springframework.core.io.Resource;
import org.springframework.http.HttpStatus;
import org.springframework.stereotype.Component;
import org.springframework.web.server.ResponseStatusException;

/** Keeps a limited token from the plain files of other applications, on every back end. */
@Component
class FileGuard implements BeanPostProcessor {

    @Override
    public Object postProcessAfterInitialization(Object bean, String name) {
        return bean instanceof ResourceRepository files ? guarded(files) : bean;
    }

    private static ResourceRepository guarded(ResourceRepository files) {
        return (application, profile, label, path) -> {
            Resource file = files.findOne(application, profile, label, path);
            String found = file instanceof SnapshotResource inSnapshot ? inSnapshot.path() : path;
            if (!Caller.current().orElseThrow().mayReadFile(new ConfigSet(application, profile, label), path, found)) {
                throw new ResponseStatusException(HttpStatus.FORBIDDEN, "This token may not read " + path);
            }
            return file;
        };
    }
}
