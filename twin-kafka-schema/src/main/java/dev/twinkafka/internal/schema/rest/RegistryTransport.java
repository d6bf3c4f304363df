package dev.twinkafka.internal.schema.rest;

import dev.twinkafka.internal.schema.RegistryOutage;
import dev.twinkafka.schema.RegistryUnavailableException;
import dev.twinkafka.schema.SchemaException;
import java.io.IOException;
import java.net.ConnectException;
import java.net.URI;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.net.http.HttpTimeoutException;
import java.security.GeneralSecurityException;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.ssl.SslBundles;
import org.springframework.core.NestedExceptionUtils;
import org.springframework.util.StringUtils;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/**
 * Gets one answer from a registry: it retries, fails over between the URLs, and tells an outage from
 * a fault of the schema.
 */
final class RegistryTransport {

    private static final String MEDIA_TYPE = "application/vnd.schemaregistry.v1+json";

    private static final int NOT_IN_THIS_MODE = 42205;

    private static final int INCOMPATIBLE = 40901;

    private static final int INVALID = 42201;

    private static final int TOO_LARGE = 42209;

    private static final int MAX_MESSAGE = 400;

    private final String name;

    private final RegistrySettings settings;

    private final Http http;

    private final Credentials credentials;

    private final int maxRetries;

    private final Duration initialBackoff;

    private final Duration maxBackoff;

    /** The endpoint that answered last. */
    private volatile int preferred;

    private final String cluster;

    RegistryTransport(
            String cluster, String name, RegistrySettings settings, @Nullable SslBundles bundles, ClassLoader loader) {
        RegistryKeys keys = settings.keys();
        this.cluster = cluster;
        this.name = name;
        this.settings = settings;
        this.http = new Http(keys, Timeouts.of(keys, settings.endpoints().size()), Tls.context(keys, bundles));
        this.credentials = settings.credentials().credentials(http, loader);
        this.maxRetries = keys.number("max.retries", 2);
        this.initialBackoff = keys.duration("retries.wait.ms", Duration.ofMillis(100));
        this.maxBackoff = keys.duration("retries.max.wait.ms", Duration.ofSeconds(2));
    }

    /** A GET, or a POST if there is a body. It is empty if the registry says that there is no such thing. */
    Optional<JsonNode> call(String path, @Nullable Object body) {
        return interpret(exchange(body == null ? "GET" : "POST", path, body, maxRetries), path, body != null);
    }

    void put(String path, Object body) {
        interpret(exchange("PUT", path, body, maxRetries), path, false)
                .orElseThrow(() -> unavailable("has nothing at " + path));
    }

    /** One try at each URL. A 403 will do: the registry is up and knows who is asking. */
    void probe(String path) {
        Answer answer = exchange("GET", path, null, 0);
        if (answer.status() != 403) {
            interpret(answer, path, false);
        }
    }

    RegistryUnavailableException unavailable(String problem) {
        return new RegistryOutage(cluster, StringUtils.capitalize(name) + " " + problem + ".");
    }

    private Answer exchange(String method, String path, @Nullable Object body, int retries) {
        List<Endpoint> endpoints = settings.endpoints();
        String problem = "";
        Duration spent = Duration.ZERO;
        for (int round = 0; round <= retries && !Thread.currentThread().isInterrupted(); round++) {
            backOff(round);
            long start = System.nanoTime();
            int first = preferred;
            for (int step = 0; step < endpoints.size(); step++) {
                int index = (first + step) % endpoints.size();
                try {
                    Answer answer = send(endpoints.get(index), method, path, body);
                    if (answer.status() == 401 && credentials.refused()) {
                        answer = send(endpoints.get(index), method, path, body);
                    }
                    if (!answer.isTransient()) {
                        preferred = index;
                        return answer;
                    }
                    problem = (answer.status() == 429 ? "is throttling: " : "is failing: ") + describe(answer);
                } catch (IOException ex) {
                    problem = "does not answer: " + Http.describe(ex) + certificateHint(endpoints.get(index), ex);
                }
            }
            Duration taken = Duration.ofNanos(System.nanoTime() - start);
            spent = spent.plus(taken);
            if (!Timeouts.allowsRetry(spent, taken)) {
                break;
            }
        }
        throw unavailable(problem.isEmpty() ? "was not asked: the thread is interrupted" : problem);
    }

    /** A server that wants a certificate may only hang up, and with TLS 1.3 it does so after the handshake. */
    private String certificateHint(Endpoint endpoint, IOException error) {
        Throwable root = NestedExceptionUtils.getMostSpecificCause(error);
        boolean hungUp = !(error instanceof ConnectException
                || error instanceof HttpTimeoutException
                || root instanceof GeneralSecurityException
                || root instanceof BoundedBody.TooLarge);
        return hungUp && endpoint.base().startsWith("https:")
                ? ". If it asks for a client certificate, check "
                        + settings.keys().fullName("ssl.keystore.*")
                : "";
    }

    private Answer send(Endpoint endpoint, String method, String path, @Nullable Object body) throws IOException {
        HttpRequest.Builder request = HttpRequest.newBuilder(URI.create(endpoint.base() + path))
                .header("Accept", MEDIA_TYPE + ", application/json")
                // Without it, a registry may leave out the rules that say a field is encrypted.
                .header("Confluent-Accept-Unknown-Properties", "true");
        settings.headers().forEach(request::setHeader);
        String authorization = credentials.authorization(endpoint);
        if (authorization != null) {
            request.setHeader("Authorization", authorization);
        }
        if (body != null) {
            request.header("Content-Type", MEDIA_TYPE)
                    .method(
                            method,
                            HttpRequest.BodyPublishers.ofByteArray(
                                    JsonMapper.shared().writeValueAsBytes(body)));
        }
        HttpResponse<byte[]> response = http.send(request);
        return new Answer(response.statusCode(), http.json(response.body()));
    }

    private Optional<JsonNode> interpret(Answer answer, String path, boolean sentSchema) {
        int status = answer.status();
        if (status / 100 == 2 && answer.body().isContainer()) {
            return Optional.of(answer.body());
        }
        // A bare 404 comes from a proxy or a wrong URL, and must not turn every record into a dead letter.
        if (status == 404 && (answer.code() / 100 == 404 || (path.startsWith("/schemas/guids/") && speaksTheApi()))) {
            return Optional.empty();
        }
        if (sentSchema && answer.refusesTheSchema()) {
            throw new SchemaException(
                    StringUtils.capitalize(name) + " refuses "
                            + (status == 409 ? "an incompatible schema" : "the request") + " at " + path + ": "
                            + describe(answer) + ".",
                    null);
        }
        if (status == 403 || status == 405) {
            throw new RequestDeniedException(
                    StringUtils.capitalize(name) + " denies access to " + path + " (HTTP " + status + ").");
        }
        throw unavailable(
                switch (status) {
                    case 401 -> "refuses the credentials (HTTP 401)";
                    case 409, 422 ->
                        (answer.code() == NOT_IN_THIS_MODE
                                        ? "is in a mode that takes no new schemas"
                                        : "refuses the request at " + path)
                                + ": " + describe(answer);
                    default ->
                        "does not answer " + path + " as a registry would: " + describe(answer) + ". Check "
                                + settings.keys().fullName("url");
                });
    }

    private boolean speaksTheApi() {
        return exchange("GET", "/subjects?limit=1", null, 0).body().isArray();
    }

    private String describe(Answer answer) {
        String message = answer.body().path("message").stringValueOpt().orElse("");
        for (String secret : secrets()) {
            message = message.replace(secret, "***");
        }
        message = StringUtils.truncate(message.replaceAll("\\p{Cntrl}+", " ").replaceFirst("\\.$", ""), MAX_MESSAGE);
        return "HTTP " + answer.status() + (answer.code() > 999 ? ", error " + answer.code() : "")
                + (message.isEmpty() ? "" : ", " + message);
    }

    /** A server may quote what it was sent. */
    private List<String> secrets() {
        return Stream.concat(
                        settings.credentials().secrets().stream(),
                        settings.endpoints().stream().map(Endpoint::userInfo).filter(Objects::nonNull))
                .flatMap(secret -> Stream.of(Credentials.basic(secret), secret.substring(secret.indexOf(':') + 1)))
                .filter(secret -> !secret.isEmpty())
                .toList();
    }

    private void backOff(int round) {
        if (round > 0) {
            double ceiling =
                    Math.min(Math.scalb((double) initialBackoff.toNanos(), round - 1), (double) maxBackoff.toNanos());
            LockSupport.parkNanos((long) (ceiling * ThreadLocalRandom.current().nextDouble()));
        }
    }

    private record Answer(int status, JsonNode body) {

        int code() {
            return body.path("error_code").asInt(0);
        }

        /** Not a proxy's answer, nor one about the subject or the registry. Apicurio gives its 409 no finer code. */
        boolean refusesTheSchema() {
            return status == 409
                    ? body.has("error_code") && (code() == INCOMPATIBLE || code() / 100 != 409)
                    : status == 422 && (code() == INVALID || code() == TOO_LARGE);
        }

        boolean isTransient() {
            return status == 408 || status == 429 || status >= 500;
        }
    }
}
