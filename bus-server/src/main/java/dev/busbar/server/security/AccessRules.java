package dev.busbar.server.security;

import dev.busbar.bus.checkin.CheckIn;
import dev.busbar.bus.checkin.VerdictRequest;
import dev.busbar.server.settings.ServerPaths;
import jakarta.servlet.DispatcherType;
import jakarta.servlet.Filter;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import org.springframework.boot.security.autoconfigure.actuate.web.servlet.EndpointRequest;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpMethod;
import org.springframework.security.config.annotation.web.builders.HttpSecurity;
import org.springframework.security.config.annotation.web.configurers.AbstractHttpConfigurer;
import org.springframework.security.config.http.SessionCreationPolicy;
import org.springframework.security.core.authority.AuthorityUtils;
import org.springframework.security.core.context.SecurityContextHolder;
import org.springframework.security.core.context.SecurityContextImpl;
import org.springframework.security.web.SecurityFilterChain;
import org.springframework.security.web.authentication.AnonymousAuthenticationFilter;
import org.springframework.security.web.authentication.preauth.PreAuthenticatedAuthenticationToken;

/** Which role each path needs. Config reads are checked again, by name and profile, where they are served. */
@Configuration(proxyBeanMethods = false)
class AccessRules {

    private static final String ADMIN = Role.ADMIN.name();
    private static final String OPERATOR = Role.OPERATOR.name();
    private static final String NODE = Role.NODE.name();

    @Bean
    SecurityFilterChain access(HttpSecurity http, Credentials credentials, ServerPaths paths) {
        String actuator = paths.actuator();
        String config = paths.configPrefix();
        return http.csrf(
                        AbstractHttpConfigurer
                                ::disable) // No cookie authenticates, and no browser is asked for a password.
                .logout(AbstractHttpConfigurer::disable)
                .requestCache(AbstractHttpConfigurer::disable)
                .sessionManagement(sessions -> sessions.sessionCreationPolicy(SessionCreationPolicy.STATELESS))
                .addFilterBefore(authentication(credentials), AnonymousAuthenticationFilter.class)
                .exceptionHandling(
                        errors -> errors.authenticationEntryPoint((request, response, cause) -> unauthorized(response))
                                .accessDeniedHandler((request, response, cause) -> denied(request, response)))
                .authorizeHttpRequests(
                        requests -> requests.dispatcherTypeMatchers(DispatcherType.ASYNC, DispatcherType.ERROR)
                                .permitAll()
                                .requestMatchers(HttpMethod.POST, CheckIn.PATH, config + CheckIn.PATH)
                                .hasAnyAuthority(NODE, ADMIN)
                                .requestMatchers(VerdictRequest.PATH + "/**", config + VerdictRequest.PATH + "/**")
                                .hasAnyAuthority(NODE, ADMIN)
                                .requestMatchers(HttpMethod.GET, actuator + "/health/**")
                                .permitAll()
                                // A git host proves itself with the webhook secret, which the endpoint checks.
                                .requestMatchers(HttpMethod.POST, paths.monitor())
                                .permitAll()
                                .requestMatchers(
                                        HttpMethod.POST,
                                        actuator + "/busrefresh/**",
                                        actuator + "/busevict/**",
                                        actuator + "/busevent/**")
                                .hasAnyAuthority(OPERATOR, ADMIN)
                                .requestMatchers(
                                        HttpMethod.GET,
                                        "/busbar/api/**",
                                        actuator + "/bustrace",
                                        actuator + "/prometheus",
                                        actuator + "/info")
                                .hasAnyAuthority(Role.VIEWER.name(), OPERATOR, ADMIN)
                                .requestMatchers(EndpointRequest.toAnyEndpoint())
                                .hasAuthority(ADMIN)
                                .requestMatchers(config + "/encrypt/**", config + "/decrypt/**")
                                .hasAuthority(ADMIN)
                                .requestMatchers(HttpMethod.GET, "/**")
                                .hasAnyAuthority(NODE, Role.READER.name(), ADMIN)
                                .requestMatchers(HttpMethod.HEAD, "/**")
                                .hasAnyAuthority(NODE, Role.READER.name(), ADMIN)
                                .anyRequest()
                                .hasAuthority(ADMIN))
                .build();
    }

    private static Filter authentication(Credentials credentials) {
        return (request, response, chain) -> {
            Caller caller = credentials.identify(((HttpServletRequest) request).getHeader(HttpHeaders.AUTHORIZATION));
            if (caller != null) {
                SecurityContextHolder.setContext(new SecurityContextImpl(new PreAuthenticatedAuthenticationToken(
                        caller,
                        "",
                        AuthorityUtils.createAuthorityList(caller.role().name()))));
            }
            chain.doFilter(request, response);
        };
    }

    private static void unauthorized(HttpServletResponse response) throws IOException {
        response.setHeader(HttpHeaders.WWW_AUTHENTICATE, "Bearer realm=\"busbar\"");
        response.sendError(401, "Send a valid token as 'Authorization: Bearer', or as the password of HTTP Basic");
    }

    private static void denied(HttpServletRequest request, HttpServletResponse response) throws IOException {
        if (request.getHeader(HttpHeaders.AUTHORIZATION) == null) {
            unauthorized(response);
        } else {
            response.sendError(403, "This token's role does not allow the call");
        }
    }
}
