package dev.twinkafka.internal.schema.rest;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.twinkafka.schema.RegistryUnavailableException;
import java.io.IOException;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.util.Base64;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** Bearer tokens from the OAuth client credentials grant, each used until shortly before it expires. */
final class OAuthTokens implements Credentials {

    private static final Duration ASSUMED_LIFETIME = Duration.ofMinutes(5);

    private final Http http;

    private final Endpoint issuer;

    private final String login;

    private final String form;

    private final Duration expiryBuffer;

    private volatile @Nullable Token token;

    OAuthTokens(
            Http http,
            Endpoint issuer,
            String clientId,
            String clientSecret,
            @Nullable String scope,
            Duration expiryBuffer) {
        this.http = http;
        this.issuer = issuer;
        this.login = Credentials.basic(clientId + ":" + clientSecret);
        this.form =
                "grant_type=client_credentials" + (scope == null ? "" : "&scope=" + URLEncoder.encode(scope, UTF_8));
        this.expiryBuffer = expiryBuffer;
    }

    @Override
    public String authorization(Endpoint endpoint) {
        Token current = token;
        Instant now = Instant.now();
        if (current == null || !now.isBefore(current.refreshAt())) {
            try {
                current = fetch(now);
                token = current;
            } catch (RegistryUnavailableException ex) {
                if (current == null || !now.isBefore(current.expiresAt())) {
                    throw ex;
                }
            }
        }
        return "Bearer " + current.value();
    }

    @Override
    public boolean refused() {
        token = null;
        return true;
    }

    private Token fetch(Instant now) {
        HttpResponse<byte[]> response;
        try {
            response = http.send(HttpRequest.newBuilder(URI.create(issuer.base()))
                    .header("Authorization", login)
                    .header("Accept", "application/json")
                    .header("Content-Type", "application/x-www-form-urlencoded")
                    .POST(HttpRequest.BodyPublishers.ofString(form)));
        } catch (IOException ex) {
            throw failed(Http.describe(ex));
        }
        JsonNode answer = http.json(response.body());
        String value = answer.path("access_token").stringValueOpt().orElse("");
        if (response.statusCode() != 200 || value.isEmpty() || !Http.isHeaderValue(value)) {
            // Only the standard error word is shown: a description may repeat the credentials.
            String error = answer.path("error")
                    .stringValueOpt()
                    .filter(word -> word.matches("[a-z_]{1,40}"))
                    .orElse("no token");
            throw failed("HTTP " + response.statusCode() + ", " + error);
        }
        Duration lifetime = lifetime(answer, value, now);
        Duration early = Collections.min(List.of(expiryBuffer, lifetime.dividedBy(2)));
        return new Token(value, now.plus(lifetime).minus(early), now.plus(lifetime));
    }

    private Duration lifetime(JsonNode answer, String token, Instant now) {
        int seconds = answer.path("expires_in").asInt(0);
        if (seconds > 0) {
            return Duration.ofSeconds(seconds);
        }
        String[] jwt = token.split("\\.");
        try {
            long expiry = jwt.length == 3
                    ? http.json(Base64.getUrlDecoder().decode(jwt[1]))
                            .path("exp")
                            .asLong(0)
                    : 0;
            return expiry > 0 ? Duration.between(now, Instant.ofEpochSecond(expiry)) : ASSUMED_LIFETIME;
        } catch (IllegalArgumentException | DateTimeException notJwt) {
            return ASSUMED_LIFETIME;
        }
    }

    private RegistryUnavailableException failed(String reason) {
        return new RegistryUnavailableException(
                "No token for the schema registry from " + issuer + ": " + reason + ".", null);
    }

    private record Token(String value, Instant refreshAt, Instant expiresAt) {}
}
