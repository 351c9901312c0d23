package dev.busbar.client.imports;

import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.cloud.config.client.ConfigClientProperties;
import org.springframework.cloud.config.client.ConfigClientRequestTemplateFactory;
import org.springframework.http.HttpHeaders;
import org.springframework.http.client.AbstractClientHttpRequestFactoryWrapper;
import org.springframework.http.client.ClientHttpRequestFactory;
import org.springframework.http.client.ClientHttpRequestInterceptor;
import org.springframework.http.client.InterceptingClientHttpRequestFactory;
import org.springframework.http.client.SimpleClientHttpRequestFactory;
import org.springframework.util.StringUtils;
import org.springframework.web.client.RestTemplate;

/** How a node reaches its config server: the stock client's settings, and its HTTP client. */
@SuppressWarnings("removal") // The stock config client is built on RestTemplate.
public final class ServerAddress {

    private static final int CONNECT_MILLIS = 2_000;
    static final int READ_MILLIS = 10_000;

    private final Supplier<ConfigClientProperties> settings;
    private final Supplier<RestTemplate> stockClient;

    /** @param settings asked anew each time, since discovery can change the URIs */
    ServerAddress(Supplier<ConfigClientProperties> settings, Supplier<RestTemplate> stockClient) {
        this.settings = settings;
        this.stockClient = stockClient;
    }

    /** Each server's address without credentials, with the header that carries them. */
    public List<Endpoint> endpoints() {
        ConfigClientProperties properties = settings.get();
        return IntStream.range(0, properties.getUri().length)
                .mapToObj(index -> endpoint(properties, index))
                .toList();
    }

    private static Endpoint endpoint(ConfigClientProperties properties, int index) {
        ConfigClientProperties.Credentials credentials = properties.getCredentials(index);
        HttpHeaders headers = new HttpHeaders();
        boolean discovered = properties.getDiscovery().isEnabled() && properties.getPassword() != null;
        new ConfigClientRequestTemplateFactory(LogFactory.getLog(ServerAddress.class), properties)
                .addAuthorizationToken(
                        headers,
                        discovered ? properties.getUsername() : credentials.getUsername(),
                        discovered ? properties.getPassword() : credentials.getPassword());
        return new Endpoint(
                StringUtils.trimTrailingCharacter(credentials.getUri(), '/'),
                headers.getFirst(HttpHeaders.AUTHORIZATION));
    }

    /** Sends requests as the config client does, with its TLS, headers and OAuth2, but without its three-minute patience. */
    public ClientHttpRequestFactory requests() {
        RestTemplate configClient = stockClient.get();

        List<ClientHttpRequestInterceptor> interceptors = configClient.getInterceptors().stream()
                .filter(interceptor -> !(interceptor instanceof FetchWatcher))
                .toList();
        ClientHttpRequestFactory base =
                configClient.getRequestFactory() instanceof AbstractClientHttpRequestFactoryWrapper wrapper
                        ? wrapper.getDelegate()
                        : configClient.getRequestFactory();
        if (base.getClass() == SimpleClientHttpRequestFactory.class) {
            SimpleClientHttpRequestFactory simple = new SimpleClientHttpRequestFactory();
            simple.setConnectTimeout(CONNECT_MILLIS);
            simple.setReadTimeout(READ_MILLIS);
            base = simple;
        }
        return interceptors.isEmpty() ? base : new InterceptingClientHttpRequestFactory(base, interceptors);
    }

    /** What names the server from one start to the next. */
    String identity() {
        ConfigClientProperties.Discovery discovery = settings.get().getDiscovery();
        return discovery.isEnabled()
                ? discovery.getServiceId()
                : endpoints().stream().map(Endpoint::uri).sorted().collect(Collectors.joining(","));
    }

    /** One server. */
    public record Endpoint(String uri, @Nullable String authorization) {

        @Override
        public String toString() {
            return uri;
        }
    }
}
