package dev.twinkafka.internal.schema.rest;

import dev.twinkafka.internal.config.InvalidSettingException;
import java.net.http.HttpRequest;
import java.time.Duration;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.springframework.util.StringUtils;
import org.springframework.util.unit.DataSize;

/** One identity at one registry, checked when it is built. Building it makes no request. */
public final class RegistrySettings {

    static final String LOGICAL_CLUSTER = "bearer.auth.logical.cluster";

    static final String IDENTITY_POOL = "bearer.auth.identity.pool.id";

    private static final String PREFIX = "schema.registry.";

    /** Keys that mean nothing to Confluent's client, or something else to Kafka's. */
    private static final Pattern NOT_CONFLUENTS = Pattern.compile(
            "cache\\..*|max\\..*\\.bytes|context|health\\..*|ssl\\.bundle|sasl\\..*|.*\\.credentials\\.source");

    private static final Pattern CONTEXT_IN_URL = Pattern.compile("/contexts/:?\\.?([^/:]*):?$");

    private final RegistryKeys keys;

    private final List<Endpoint> endpoints;

    private final CredentialSources credentials;

    private final Map<String, String> headers;

    public RegistrySettings(RegistryKeys keys) {
        this.keys = keys;
        this.endpoints = Stream.of(keys.required("url", "a registry").split(","))
                .filter(url -> !url.isBlank())
                .map(url -> Endpoint.parse(keys, "url", url))
                .toList();
        if (endpoints.isEmpty()) {
            throw keys.invalid("url", "it holds no URL", "Set one, or leave it empty.");
        }
        this.credentials = new CredentialSources(keys);
        this.headers = readHeaders();
    }

    /** Why this client cannot use URLs that may be right for the application's own serializers; empty if it can. */
    public static Optional<InvalidSettingException> unsupported(String key, String urls) {
        return Stream.of(urls.split(","))
                .flatMap(url -> Endpoint.unsupported(key, url).stream())
                .findFirst();
    }

    /** The URLs without their credentials, separated by commas. */
    public String href() {
        return endpoints.stream().map(Endpoint::base).collect(Collectors.joining(","));
    }

    /** Whether an id means the same in both: they share an address, and a tenant and context there. */
    public boolean isSameRegistryAs(RegistrySettings other) {
        return !Collections.disjoint(addresses(href()), addresses(other.href()))
                && contextPrefix().equals(other.contextPrefix())
                && keys.get(LOGICAL_CLUSTER).equals(other.keys.get(LOGICAL_CLUSTER));
    }

    public Duration cacheTtl() {
        return keys.duration("cache.ttl", Duration.ofMinutes(30));
    }

    /** What each cache of this registry's schemas may hold. */
    public long cacheBytes() {
        return keys.bytes("cache.max.bytes", DataSize.ofMegabytes(16).toBytes());
    }

    /** Whether an outage turns the application's health to DOWN; empty to follow the cluster. */
    public Optional<Boolean> required() {
        return keys.get("health.required").map(value -> switch (value.toLowerCase(Locale.ROOT)) {
            case "true" -> true;
            case "false" -> false;
            default -> throw keys.invalid("health.required", "it is not true or false", "Use true or false.");
        });
    }

    /** Whether each of these URLs, separated by commas, is one of this registry's. */
    public boolean isAt(String urls) {
        return addresses(href()).containsAll(addresses(urls));
    }

    /** URLs that are separated by commas, without their logins and in a form that can be compared. */
    public static Set<String> addresses(String urls) {
        return Stream.of(urls.split(","))
                .map(url -> url.strip()
                        .replaceFirst("://.*@", "://")
                        .replaceFirst("/+$", "")
                        .toLowerCase(Locale.ROOT))
                .collect(Collectors.toSet());
    }

    public boolean hasSameKeysAs(RegistrySettings other) {
        return keys.all().equals(other.keys.all());
    }

    /** The address, credentials and TLS settings, as Confluent's client and serializers spell them. They hold secrets. */
    public Map<String, Object> confluentKeys() {
        Map<String, Object> confluent = new HashMap<>();
        keys.all().forEach((name, value) -> {
            if (!NOT_CONFLUENTS.matcher(name).matches()) {
                confluent.put(name.equals("url") || name.startsWith("ssl.") ? PREFIX + name : name, value);
            }
        });
        confluent.putAll(credentials.resolved());
        String urls = keys.required("url", "a registry");
        if (urls.contains("@")
                && "URL".equals(confluent.getOrDefault(CredentialSources.BASIC, "URL"))
                && !confluent.containsKey(CredentialSources.BEARER)) {
            urls = handOverUrlLogin(urls, confluent);
        }
        if (!contextPrefix().isEmpty()) {
            String path = "/contexts/" + contextPrefix().replace(":", "");
            urls = Stream.of(urls.split(","))
                    .filter(url -> !url.isBlank())
                    .map(url -> StringUtils.trimTrailingCharacter(url.strip(), '/') + path)
                    .collect(Collectors.joining(","));
        }
        confluent.put(PREFIX + "url", urls);
        // Without this key, Confluent's client accepts any host name.
        confluent.putIfAbsent(PREFIX + Tls.HOST_CHECK, "https");
        return confluent;
    }

    /** {@code :.name:} for the configured context, or nothing for the default one. */
    String contextPrefix() {
        String name = keys.get("context").orElse("").replaceAll("^:?\\.?|:$", "");
        if (name.contains(":") || name.contains("/")) {
            throw keys.invalid(
                    "context", "a context's name has no colon or slash", "Use the bare name, such as staging.");
        }
        return name.isEmpty() ? "" : ":." + name + ":";
    }

    /** The same for a context that the URL's path names, which the registry applies by itself. */
    String urlContextPrefix() {
        Matcher context = CONTEXT_IN_URL.matcher(endpoints.get(0).base());
        return context.find() ? ":." + context.group(1) + ":" : "";
    }

    public RegistryKeys keys() {
        return keys;
    }

    List<Endpoint> endpoints() {
        return endpoints;
    }

    CredentialSources credentials() {
        return credentials;
    }

    Map<String, String> headers() {
        return headers;
    }

    /**
     * Confluent's client reads a login from the URL only when told to, and then decodes no escapes.
     * Returns the URLs to give it.
     */
    private String handOverUrlLogin(String urls, Map<String, Object> confluent) {
        String login = endpoints.get(0).userInfo();
        boolean shared = endpoints.stream().map(Endpoint::userInfo).distinct().count() == 1;
        if (shared && login != null && !(urls.contains(login + "@") && login.matches("[^@/?#]*"))) {
            confluent.put(CredentialSources.BASIC, "USER_INFO");
            confluent.put(CredentialSources.USER_INFO, login);
            return href();
        }
        confluent.put(CredentialSources.BASIC, "URL");
        return urls;
    }

    private Map<String, String> readHeaders() {
        Map<String, String> found = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        keys.under("request.header.").keySet().forEach(header -> addHeader(found, "request.header." + header, header));
        addHeader(found, LOGICAL_CLUSTER, "target-sr-cluster");
        addHeader(found, IDENTITY_POOL, "Confluent-Identity-Pool-Id");
        return found;
    }

    private void addHeader(Map<String, String> found, String name, String header) {
        keys.get(name)
                .or(() -> Optional.ofNullable(credentials.resolved().get(name)))
                .ifPresent(value -> {
                    try {
                        HttpRequest.newBuilder().header(header, value);
                    } catch (IllegalArgumentException ex) {
                        throw keys.invalidSecret(
                                name, "cannot be sent as an HTTP header", "Use another name, or a value on one line.");
                    }
                    found.put(header, value);
                });
    }
}
