package dev.twinkafka.runner;

import jakarta.servlet.Filter;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.ServletRequest;
import jakarta.servlet.ServletRequestWrapper;
import jakarta.servlet.ServletResponse;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletRequestWrapper;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.security.Principal;
import java.util.Collections;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.springframework.boot.actuate.endpoint.EndpointId;
import org.springframework.boot.actuate.endpoint.web.PathMappedEndpoints;
import org.springframework.boot.actuate.endpoint.web.WebServerNamespace;
import org.springframework.web.util.ServletRequestPathUtils;

/** Gives other hosts health's status and the metrics, and keeps everything else for this machine. */
record LocalOnlyFilter(Supplier<PathMappedEndpoints> endpoints) implements Filter {

    private static final String REFUSAL =
            "{\"error\":\"With no login, the runner answers this only on its own machine, "
                    + "at localhost and through no proxy. Set spring.security.user.password, and log in.\"}";

    private static final Pattern LOOPBACK =
            Pattern.compile("(?i)localhost|127(\\.\\d{1,3}){3}|\\[?(0:0:0:0:0:0:0:1|::1)]?");

    private static final Pattern FORWARDING_HEADER =
            Pattern.compile("(?i).*forwarded.*|via|.*(real|client|connecting)-ip|x-envoy-.*");

    @Override
    public void doFilter(ServletRequest received, ServletResponse response, FilterChain chain)
            throws IOException, ServletException {
        HttpServletRequest request = (HttpServletRequest) received;
        if (isLocal(request)) {
            chain.doFilter(isFor("health", request) ? new Authorized(request) : request, response);
        } else if (Stream.of("health", "prometheus", "metrics").anyMatch(id -> isFor(id, request))) {
            chain.doFilter(request, response);
        } else {
            ((HttpServletResponse) response).setStatus(HttpServletResponse.SC_FORBIDDEN);
            response.setContentType("application/json");
            response.getWriter().write(REFUSAL);
        }
    }

    /**
     * A proxy on this machine calls for somebody else. So does a browser on it that was led here by another site's
     * name, which shows in the Host header.
     */
    private static boolean isLocal(HttpServletRequest request) {
        // Spring's ForwardedHeaderFilter hides the headers, and answers with what they claim.
        if (request instanceof ServletRequestWrapper wrapper) {
            return isLocal((HttpServletRequest) wrapper.getRequest());
        }
        return LOOPBACK.matcher(request.getRemoteAddr()).matches()
                && LOOPBACK.matcher(request.getServerName()).matches()
                && Collections.list(request.getHeaderNames()).stream().noneMatch(FORWARDING_HEADER.asMatchPredicate());
    }

    /** By the path that Spring picks the handler with, in which dots and escapes stand as they were sent. */
    private boolean isFor(String endpoint, HttpServletRequest request) {
        String path =
                ServletRequestPathUtils.parse(request).pathWithinApplication().value();
        EndpointId id = EndpointId.of(endpoint);
        return Stream.concat(
                        Stream.ofNullable(endpoints.get().getPath(id)),
                        Stream.of(WebServerNamespace.SERVER, WebServerNamespace.MANAGEMENT)
                                .flatMap(server -> endpoints.get().getAdditionalPaths(server, id).stream()))
                .anyMatch(own -> path.equals(own) || path.startsWith(own + "/"));
    }

    /** Health shows its details to a request that has a principal. */
    private static final class Authorized extends HttpServletRequestWrapper {

        Authorized(HttpServletRequest request) {
            super(request);
        }

        @Override
        public Principal getUserPrincipal() {
            return () -> "localhost";
        }
    }
}
