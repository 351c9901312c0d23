package dev.busbar.server.git;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import org.eclipse.jgit.lib.Constants;
import org.eclipse.jgit.lib.FileMode;
import org.eclipse.jgit.lib.ObjectId;
import org.eclipse.jgit.lib.ObjectLoader;
import org.eclipse.jgit.treewalk.TreeWalk;
import org.eclipse.jgit.treewalk.filter.TreeFilter;
import org.jspecify.annotations.Nullable;
import org.springframework.util.AntPathMatcher;
import org.springframework.util.StringUtils;

/** The files of one commit. No path and no symbolic link leads out of it. */
public final class Snapshot {

    /** The largest file that is served. */
    public static final int MAX_FILE_BYTES = 32 * 1024 * 1024;

    private static final int MAX_LINKS = 16;
    private static final AntPathMatcher PATTERNS = new AntPathMatcher();

    private final ObjectStore store;
    private final ObjectId commit;
    private final ObjectId root;

    Snapshot(ObjectStore store, ObjectId commit) {
        this.store = store;
        this.commit = commit;
        this.root = store.read(git -> git.parseCommit(commit).getTree().copy());
    }

    /** The commit's id. */
    public String revision() {
        return commit.name();
    }

    /** The id of a file's content, or null if there is no such file. */
    public @Nullable ObjectId file(String path) {
        ObjectStore.Entry entry = find(path, MAX_LINKS);
        return entry != null && entry.mode().getObjectType() == Constants.OBJ_BLOB ? entry.id() : null;
    }

    public byte[] content(ObjectId file) {
        return store.read(git -> {
            ObjectLoader blob = git.open(file, Constants.OBJ_BLOB);
            if (blob.getSize() > MAX_FILE_BYTES) {
                throw new TooLargeException(blob.getSize());
            }
            return blob.getCachedBytes(MAX_FILE_BYTES);
        });
    }

    /** The folders that an Ant pattern matches, in order of name. Each ends in a slash, except the root, which is empty. */
    public List<String> folders(String pattern) {
        Set<String> found = new TreeSet<>();
        collect("", List.of(StringUtils.tokenizeToStringArray(StringUtils.cleanPath(pattern), "/")), found);
        return List.copyOf(found);
    }

    private void collect(String folder, List<String> segments, Set<String> found) {
        ObjectStore.Entry entry = find(folder, MAX_LINKS);
        if (entry == null || !entry.is(FileMode.TREE)) {
            return;
        }
        if (segments.isEmpty()) {
            found.add(folder);
            return;
        }
        String segment = segments.get(0);
        List<String> rest = segments.subList(1, segments.size());
        if (!PATTERNS.isPattern(segment)) {
            collect(folder + segment + "/", rest, found);
            return;
        }
        boolean anyDepth = segment.equals("**");
        if (anyDepth) {
            collect(folder, rest, found);
        }
        store.tree(entry.id()).forEach((name, child) -> {
            if (child.is(FileMode.TREE) && PATTERNS.match(segment, name)) {
                collect(folder + name + "/", anyDepth ? segments : rest, found);
            }
        });
    }

    /** Visits every file and symbolic link with its name. A link's content is its target. */
    public void forEachFile(FileVisitor visitor) {
        visit(root, visitor);
    }

    private void visit(ObjectId tree, FileVisitor visitor) {
        store.tree(tree).forEach((name, entry) -> {
            if (entry.is(FileMode.TREE)) {
                visit(entry.id(), visitor);
            } else if (!entry.is(FileMode.GITLINK)) {
                visitor.visit(name, entry.id(), entry.is(FileMode.SYMLINK));
            }
        });
    }

    /** A file is larger than {@link #MAX_FILE_BYTES}. */
    public static final class TooLargeException extends RuntimeException {

        TooLargeException(long size) {
            super("has " + size + " bytes, and at most " + MAX_FILE_BYTES + " are served");
        }
    }

    /** Receives the files of a snapshot. */
    public interface FileVisitor {
        void visit(String name, ObjectId content, boolean link);
    }

    /** The paths whose content differs from that in another commit of the same repository. */
    public List<String> changedSince(Snapshot other) {
        return store.read(git -> {
            List<String> paths = new ArrayList<>();
            try (TreeWalk walk = new TreeWalk(git)) {
                walk.reset(other.root, root);
                walk.setRecursive(true);
                walk.setFilter(TreeFilter.ANY_DIFF);
                while (walk.next()) {
                    paths.add(walk.getPathString());
                }
            }
            return paths;
        });
    }

    private ObjectStore.@Nullable Entry find(String path, int linksLeft) {
        List<String> segments = List.of(StringUtils.tokenizeToStringArray(path, "/", false, true));
        ObjectStore.Entry entry = new ObjectStore.Entry(root, FileMode.TREE);
        for (int i = 0; i < segments.size(); i++) {
            entry = entry.is(FileMode.TREE) && !segments.get(i).equals("..")
                    ? store.tree(entry.id()).get(segments.get(i))
                    : null;
            if (entry == null) {
                return null;
            }
            if (entry.is(FileMode.SYMLINK)) {
                String target = new String(content(entry.id()), UTF_8);
                List<String> followed = new ArrayList<>(segments);
                followed.set(i, target);
                return linksLeft == 0 || target.startsWith("/")
                        ? null
                        : find(StringUtils.cleanPath(String.join("/", followed)), linksLeft - 1);
            }
        }
        return entry;
    }
}
