package dev.twinkafka.internal.actuate;

import java.lang.reflect.Method;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.http.server.PathContainer;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;
import org.springframework.util.StringUtils;

/** What the console's filters decide, on either web stack. The actuator lets an endpoint neither read nor set headers. */
public record ConsoleGuard(Supplier<List<String>> paths) {

    static final String REFUSAL = "{\"error\":\"A write from another site is refused.\"}";

    private static final Map<String, String> HEADERS = Map.of(
            "Content-Security-Policy",
                    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types lit-html",
            "X-Content-Type-Options", "nosniff",
            "Referrer-Policy", "same-origin",
            "Cache-Control", "no-store");

    /** Compares decoded elements, as the request's handler is found, and anywhere in the path, which may have a prefix. */
    boolean covers(String rawPath) {
        List<String> elements = elementsOf(rawPath);
        return paths.get().stream().anyMatch(path -> Collections.indexOfSubList(elements, elementsOf(path)) >= 0);
    }

    private static List<String> elementsOf(String path) {
        return path.indexOf('%') < 0 && path.indexOf(';') < 0
                ? List.of(StringUtils.tokenizeToStringArray(path, "/"))
                : PathContainer.parsePath(path).elements().stream()
                        .filter(PathContainer.PathSegment.class::isInstance)
                        .map(element -> ((PathContainer.PathSegment) element).valueToMatch())
                        .toList();
    }

    /** A browser says where a request comes from. A program that sends neither header is no other site's tool. */
    static boolean isWriteFromElsewhere(String method, String url, Function<String, @Nullable String> headers) {
        String site = headers.apply("Sec-Fetch-Site");
        String origin = headers.apply("Origin");
        if (Set.of("GET", "HEAD", "OPTIONS").contains(method) || (site == null && origin == null)) {
            return false;
        }
        return site != null
                ? !site.equals("same-origin")
                : !url.startsWith(origin + "/")
                        && Stream.of("Host", "X-Forwarded-Host")
                                .map(headers)
                                .noneMatch(host -> host != null
                                        && String.valueOf(origin)
                                                .replaceFirst("^https?://", "")
                                                .equalsIgnoreCase(host.split(",")[0].strip()));
    }

    /** @param csrfToken Spring Security's, of either stack, if it is in use */
    static void setHeaders(@Nullable Object csrfToken, BiConsumer<String, String> response) {
        HEADERS.forEach(response);
        if (csrfToken != null) {
            response.accept("X-Csrf-Header-Name", property(csrfToken, "getHeaderName"));
            response.accept("X-Csrf-Value", property(csrfToken, "getToken"));
        }
    }

    private static String property(Object token, String getter) {
        Method method = ClassUtils.getPubliclyAccessibleMethodIfPossible(
                ClassUtils.getMethod(token.getClass(), getter), token.getClass());
        return String.valueOf(ReflectionUtils.invokeMethod(method, token));
    }
}
