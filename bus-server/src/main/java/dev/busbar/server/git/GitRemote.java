package dev.busbar.server.git;

import java.io.File;
import java.io.IOException;
import java.util.List;
import java.util.Set;
import org.eclipse.jgit.api.Git;
import org.eclipse.jgit.api.errors.GitAPIException;
import org.eclipse.jgit.lib.RefUpdate;
import org.eclipse.jgit.lib.Repository;
import org.eclipse.jgit.lib.RepositoryCache;
import org.eclipse.jgit.lib.SubmoduleConfig;
import org.eclipse.jgit.transport.FetchResult;
import org.eclipse.jgit.transport.RefSpec;
import org.eclipse.jgit.transport.TagOpt;
import org.eclipse.jgit.transport.TrackingRefUpdate;
import org.eclipse.jgit.util.FS;
import org.springframework.cloud.config.server.environment.JGitEnvironmentRepository;
import org.springframework.cloud.config.server.support.GitCredentialsProviderFactory;
import org.springframework.cloud.config.server.support.ScmUriUtils;
import org.springframework.util.ResourceUtils;
import org.springframework.util.StringUtils;

/** A git repository, reached with the stock settings for credentials, SSH, proxies and time-outs. */
record GitRemote(String uri, JGitEnvironmentRepository settings, GitCredentialsProviderFactory credentials)
        implements Remote {

    private static final List<RefSpec> EVERYTHING =
            List.of(new RefSpec("+refs/heads/*:refs/heads/*"), new RefSpec("+refs/tags/*:refs/tags/*"));
    private static final Set<RefUpdate.Result> UPDATED = Set.of(
            RefUpdate.Result.NEW, RefUpdate.Result.FAST_FORWARD, RefUpdate.Result.FORCED, RefUpdate.Result.NO_CHANGE);

    @Override
    public void fetchInto(Repository mirror) throws IOException, GitAPIException {
        File local = uri.startsWith("file:")
                ? ResourceUtils.getFile(ResourceUtils.toURL(StringUtils.cleanPath(uri)))
                        .getAbsoluteFile()
                : null;
        if (local != null && local.isDirectory() && RepositoryCache.FileKey.resolve(local, FS.DETECTED) == null) {
            new PlainFolder(local, settings.getDefaultLabel()).fetchInto(mirror);
            return;
        }
        FetchResult result = Git.wrap(mirror)
                .fetch()
                .setRemote(local == null ? uri : local.getPath())
                .setRefSpecs(EVERYTHING)
                .setTagOpt(TagOpt.NO_TAGS)
                .setRemoveDeletedRefs(true)
                .setRecurseSubmodules(SubmoduleConfig.FetchRecurseSubmodulesMode.NO)
                .setTimeout(local == null ? settings.getTimeout() : 0)
                .setTransportConfigCallback(settings.getTransportConfigCallback())
                .setCredentialsProvider(credentials.createFor(
                        uri,
                        settings.getUsername(),
                        settings.getPassword(),
                        settings.getPassphrase(),
                        settings.isSkipSslValidation()))
                .call();
        for (TrackingRefUpdate update : result.getTrackingRefUpdates()) {
            if (!UPDATED.contains(update.getResult())) {
                throw new IOException(
                        "Could not update " + update.getLocalName() + " in the mirror: " + update.getResult());
            }
        }
    }

    @Override
    public String toString() {
        return ScmUriUtils.maskUserInfo(uri);
    }
}
