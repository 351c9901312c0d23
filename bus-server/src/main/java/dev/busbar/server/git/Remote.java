package dev.busbar.server.git;

import java.io.IOException;
import org.eclipse.jgit.api.errors.GitAPIException;
import org.eclipse.jgit.lib.Repository;

/** Where a mirror's commits come from. */
interface Remote {

    /** Makes the mirror's branches and tags equal to the remote's. */
    void fetchInto(Repository mirror) throws IOException, GitAPIException;
}
