package dev.twinkafka.internal.schema.rest;

import static java.util.Objects.requireNonNull;

import dev.twinkafka.internal.config.Jaas;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;

/** Reads Confluent's {@code basic.auth.*} and {@code bearer.auth.*} keys. */
final class CredentialSources {

    static final String BASIC = "basic.auth.credentials.source";

    static final String BEARER = "bearer.auth.credentials.source";

    static final String USER_INFO = "basic.auth.user.info";

    private static final String TOKEN = "bearer.auth.token";

    private static final String TOKEN_URL = "bearer.auth.issuer.endpoint.url";

    private static final String CLIENT_ID = "bearer.auth.client.id";

    private static final String CLIENT_SECRET = "bearer.auth.client.secret";

    private static final String SCOPE = "bearer.auth.scope";

    private static final String SASL_TOKEN_URL = "sasl.oauthbearer.token.endpoint.url";

    private final RegistryKeys keys;

    /** Every source is brought to a plain one, with the keys that it needs. */
    private final Map<String, String> resolved = new HashMap<>();

    CredentialSources(RegistryKeys keys) {
        this.keys = keys;
        Optional<String> basic = source(BASIC);
        Optional<String> bearer = source(BEARER);
        if (bearer.isPresent() && basic.filter(source -> !source.equals("URL")).isPresent()) {
            throw keys.invalid(
                    BEARER,
                    "so is " + keys.fullName(BASIC) + " set, and a request can carry only one",
                    "Remove one of them.");
        }
        if (bearer.isPresent()) {
            resolveBearer(bearer.get());
        } else if (basic.isPresent()) {
            resolveBasic(basic.get());
        } else if (keys.get(USER_INFO).isPresent()) {
            resolveBasic("USER_INFO");
        } else if (keys.get(TOKEN).isPresent()) {
            resolveBearer("STATIC_TOKEN");
        } else if (keys.get(TOKEN_URL).isPresent()) {
            resolveBearer("OAUTHBEARER");
        }
    }

    /** The same credentials in the keys that Confluent's client reads, with nothing left to inherit. */
    Map<String, String> resolved() {
        return resolved;
    }

    /** The texts that must never be shown. */
    List<String> secrets() {
        return Stream.of(resolved.get(USER_INFO), resolved.get(TOKEN), resolved.get(CLIENT_SECRET))
                .filter(Objects::nonNull)
                .toList();
    }

    Credentials credentials(Http http, ClassLoader loader) {
        String userInfo = resolved.get(USER_INFO);
        return switch (resolved.getOrDefault(BEARER, "")) {
            case "STATIC_TOKEN" -> endpoint -> "Bearer " + resolved.get(TOKEN);
            case "OAUTHBEARER" ->
                new OAuthTokens(
                        http,
                        Endpoint.parse(keys, TOKEN_URL, requireNonNull(resolved.get(TOKEN_URL))),
                        requireNonNull(resolved.get(CLIENT_ID)),
                        requireNonNull(resolved.get(CLIENT_SECRET)),
                        resolved.get(SCOPE),
                        Duration.ofSeconds(keys.number("bearer.auth.cache.expiry.buffer.seconds", 300)));
            case "CUSTOM" -> CustomTokens.ofApplication(keys, loader);
            case "UAMI" -> CustomTokens.ofManagedIdentity(keys, loader);
            default ->
                endpoint -> {
                    String login = userInfo != null ? userInfo : endpoint.userInfo();
                    return login == null ? null : Credentials.basic(login);
                };
        };
    }

    private void resolveBasic(String source) {
        switch (source) {
            case "URL" -> resolved.put(BASIC, source);
            case "USER_INFO" -> userInfo(keys.required(USER_INFO, source));
            case "SASL_INHERIT" -> {
                Map<String, ?> login = jaasOptions(BASIC);
                if (!login.containsKey("username") || !login.containsKey("password")) {
                    throw keys.invalid(
                            BASIC,
                            "this cluster's " + Jaas.KEY + " has no username and password",
                            "Use USER_INFO with " + USER_INFO + ".");
                }
                userInfo(login.get("username") + ":" + login.get("password"));
            }
            default -> throw keys.invalid(BASIC, "there is no such source", "Use URL, USER_INFO or SASL_INHERIT.");
        }
    }

    private void userInfo(String userInfo) {
        if (!userInfo.contains(":")) {
            throw keys.invalidSecret(USER_INFO, "has no colon", "Write it as user:password.");
        }
        resolved.put(BASIC, "USER_INFO");
        resolved.put(USER_INFO, userInfo);
    }

    private void resolveBearer(String source) {
        resolved.put(BEARER, source);
        switch (source) {
            case "STATIC_TOKEN" -> {
                String token = keys.required(TOKEN, source);
                if (!Http.isHeaderValue(token)) {
                    throw keys.invalidSecret(
                            TOKEN,
                            "has a character that an HTTP header cannot hold",
                            "Copy the token again, on one line.");
                }
                resolved.put(TOKEN, token);
            }
            case "OAUTHBEARER" -> oauth(source, Map.of());
            case "SASL_OAUTHBEARER_INHERIT" -> oauth(source, inheritedOAuth());
            case "CUSTOM" -> keys.required(CustomTokens.PROVIDER, source);
            case "UAMI" -> keys.required("bearer.auth.uami.endpoint.query", source);
            default ->
                throw keys.invalid(
                        BEARER,
                        "that source is not supported",
                        "Use STATIC_TOKEN, OAUTHBEARER, SASL_OAUTHBEARER_INHERIT, UAMI or CUSTOM.");
        }
    }

    private void oauth(String source, Map<String, String> inherited) {
        resolved.putAll(inherited);
        resolved.put(BEARER, "OAUTHBEARER");
        for (String name : List.of(TOKEN_URL, CLIENT_ID, CLIENT_SECRET)) {
            if (keys.get(name).isPresent() || !inherited.containsKey(name)) {
                resolved.put(name, keys.required(name, source));
            }
        }
        for (String name : List.of(SCOPE, RegistrySettings.LOGICAL_CLUSTER, RegistrySettings.IDENTITY_POOL)) {
            keys.get(name).ifPresent(value -> resolved.put(name, value));
        }
    }

    /** Kafka takes the client's id and secret from its JAAS options or, since 4.1, from keys of their own. */
    private Map<String, String> inheritedOAuth() {
        Map<String, ?> login = jaasOptions(BEARER);
        Map<String, String> inherited = new HashMap<>();
        Map.of(
                        "clientId",
                        CLIENT_ID,
                        "clientSecret",
                        CLIENT_SECRET,
                        "scope",
                        SCOPE,
                        "extension_identityPoolId",
                        RegistrySettings.IDENTITY_POOL)
                .forEach((option, name) -> Optional.ofNullable(login.get(option))
                        .ifPresent(value -> inherited.put(name, value.toString())));
        Map.of(
                        SASL_TOKEN_URL,
                        TOKEN_URL,
                        "sasl.oauthbearer.client.credentials.client.id",
                        CLIENT_ID,
                        "sasl.oauthbearer.client.credentials.client.secret",
                        CLIENT_SECRET,
                        "sasl.oauthbearer.scope",
                        SCOPE)
                .forEach((key, name) -> keys.sasl(key).ifPresent(value -> inherited.put(name, value)));
        return inherited;
    }

    private Map<String, ?> jaasOptions(String sourceKey) {
        return keys.sasl(Jaas.KEY)
                .<Map<String, ?>>map(entry -> Jaas.options(entry)
                        .orElseThrow(() ->
                                keys.invalid(sourceKey, Jaas.KEY + " cannot be parsed", "Correct " + Jaas.KEY + ".")))
                .orElse(Map.of());
    }

    private Optional<String> source(String name) {
        return keys.get(name).map(source -> source.toUpperCase(Locale.ROOT));
    }
}
