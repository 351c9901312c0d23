package dev.busbar.system;

import dev.busbar.harness.Io;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Path;
import org.apache.sshd.server.command.AbstractCommandSupport;

/** Runs git's side of a fetch for an SSH client. */
final class UploadPack extends AbstractCommandSupport {

    private final Path repository;

    UploadPack(Path repository) {
        super("git-upload-pack", null);
        this.repository = repository;
    }

    @Override
    public void run() {
        onExit(Io.call(() -> {
            Process git = new ProcessBuilder("git", "upload-pack", repository.toString()).start();
            new Thread(() -> pump(getInputStream(), git.getOutputStream())).start();
            pump(git.getInputStream(), getOutputStream());
            return git.waitFor();
        }));
    }

    private void pump(InputStream from, OutputStream to) {
        byte[] buffer = new byte[8192];
        try {
            for (int read = from.read(buffer); read >= 0; read = from.read(buffer)) {
                to.write(buffer, 0, read);
                to.flush();
            }
        } catch (IOException closed) {
            log.debug("The other side has closed", closed);
        }
    }
}
