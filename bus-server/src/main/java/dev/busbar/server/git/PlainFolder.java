package dev.busbar.server.git;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.eclipse.jgit.dircache.DirCache;
import org.eclipse.jgit.dircache.DirCacheBuilder;
import org.eclipse.jgit.dircache.DirCacheEntry;
import org.eclipse.jgit.lib.CommitBuilder;
import org.eclipse.jgit.lib.Constants;
import org.eclipse.jgit.lib.FileMode;
import org.eclipse.jgit.lib.ObjectId;
import org.eclipse.jgit.lib.ObjectInserter;
import org.eclipse.jgit.lib.PersonIdent;
import org.eclipse.jgit.lib.RefUpdate;
import org.eclipse.jgit.lib.Repository;

/** A folder that is not a git repository. Each state in which a fetch finds it becomes a commit in the mirror. */
record PlainFolder(File folder, String branch) implements Remote {

    @Override
    public void fetchInto(Repository mirror) throws IOException {
        try (ObjectInserter inserter = mirror.newObjectInserter()) {
            ObjectId tree = insertTree(inserter);
            ObjectId head = mirror.resolve(Constants.R_HEADS + branch);
            if (head != null && mirror.parseCommit(head).getTree().equals(tree)) {
                return;
            }
            CommitBuilder commit = new CommitBuilder();
            commit.setTreeId(tree);
            commit.setParentIds(head == null ? List.of() : List.of(head));
            commit.setAuthor(new PersonIdent("Busbar", ""));
            commit.setCommitter(commit.getAuthor());
            commit.setMessage("Contents of " + folder.getName());
            RefUpdate update = mirror.updateRef(Constants.R_HEADS + branch);
            update.setNewObjectId(inserter.insert(commit));
            inserter.flush();
            RefUpdate.Result result = update.forceUpdate();
            if (result != RefUpdate.Result.NEW && result != RefUpdate.Result.FORCED) {
                throw new IOException("Could not update " + branch + " in the mirror: " + result);
            }
        }
    }

    private ObjectId insertTree(ObjectInserter inserter) throws IOException {
        Path root = folder.toPath().toRealPath();
        DirCache index = DirCache.newInCore();
        DirCacheBuilder files = index.builder();
        try (Stream<Path> walk = Files.walk(root)) {
            for (Path file : walk.filter(Files::isRegularFile).toList()) {
                String path = root.relativize(file).toString().replace(File.separatorChar, '/');
                // A link counts as its target if that lies inside the folder, which is how Kubernetes mounts files.
                if (file.toRealPath().startsWith(root) && !("/" + path).contains("/.")) {
                    DirCacheEntry entry = new DirCacheEntry(path);
                    entry.setFileMode(FileMode.REGULAR_FILE);
                    entry.setObjectId(inserter.insert(Constants.OBJ_BLOB, Files.readAllBytes(file)));
                    files.add(entry);
                }
            }
        }
        files.finish();
        return index.writeTree(inserter);
    }
}
