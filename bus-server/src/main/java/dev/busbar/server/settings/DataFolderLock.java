package dev.busbar.server.settings;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import org.springframework.stereotype.Component;

/** Keeps a second server out of the data folder. Whatever writes there depends on this bean. */
@Component
public final class DataFolderLock implements AutoCloseable {

    private final FileChannel file;

    DataFolderLock(BusbarProperties settings) throws IOException {
        Path path = settings.inDataDir("lock");
        SecretFiles.privateFolder(requireNonNull(path.getParent()));
        file = FileChannel.open(path, StandardOpenOption.CREATE, StandardOpenOption.WRITE);
        if (file.tryLock() == null) {
            file.close();
            throw new SettingsException(
                    "Another server is using " + path.getParent() + ".",
                    "Stop it, or give this one its own busbar.data-dir.",
                    null);
        }
    }

    @Override
    public void close() throws IOException {
        file.close();
    }
}
