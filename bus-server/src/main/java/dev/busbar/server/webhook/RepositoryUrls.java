package dev.busbar.server.webhook;

import java.net.URISyntaxException;
import java.util.List;
import java.util.Locale;
import org.eclipse.jgit.transport.URIish;

/** Compares repository URLs by host and path, so that the HTTPS, SSH and web forms of one repository are equal. */
final class RepositoryUrls {

    private RepositoryUrls() {}

    static boolean anyNames(List<String> urls, String repository) {
        String key = key(repository);
        return urls.stream().anyMatch(url -> key(url).equals(key));
    }

    private static String key(String url) {
        try {
            URIish uri = new URIish(url);
            return (uri.getHost() + "/" + uri.getPath())
                    .replaceAll("/+", "/")
                    .replaceFirst("(\\.git)?/?$", "")
                    .toLowerCase(Locale.ROOT);
        } catch (URISyntaxException e) {
            return url;
        }
    }
}
