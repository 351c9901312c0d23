package dev.busbar.server.loading;

import dev.busbar.server.git.Snapshot;
import java.io.ByteArrayInputStream;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import org.eclipse.jgit.lib.ObjectId;
import org.jspecify.annotations.Nullable;
import org.springframework.core.io.AbstractResource;
import org.springframework.util.StringUtils;

/** A path in a snapshot, as a Spring resource. */
public final class SnapshotResource extends AbstractResource {

    private final Snapshot snapshot;
    private final String path;
    private final @Nullable ObjectId content;

    public SnapshotResource(Snapshot snapshot, String path, @Nullable ObjectId content) {
        this.snapshot = snapshot;
        this.path = path;
        this.content = content;
    }

    public String path() {
        return path;
    }

    @Nullable
    ObjectId content() {
        return content;
    }

    @Override
    public boolean exists() {
        return content != null;
    }

    @Override
    public InputStream getInputStream() throws IOException {
        if (content == null) {
            throw new FileNotFoundException(path);
        }
        return new ByteArrayInputStream(snapshot.content(content));
    }

    /** Unknown: commit times can repeat or go back, so they must not decide a 304. */
    @Override
    public long lastModified() {
        return -1;
    }

    @Override
    public @Nullable String getFilename() {
        return StringUtils.getFilename(path);
    }

    @Override
    public String getDescription() {
        return path;
    }
}
