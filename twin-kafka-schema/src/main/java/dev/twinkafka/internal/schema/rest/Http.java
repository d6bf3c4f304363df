package dev.twinkafka.internal.schema.rest;

import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.ConnectException;
import java.net.InetSocketAddress;
import java.net.ProxySelector;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.net.http.HttpTimeoutException;
import java.nio.channels.UnresolvedAddressException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;
import org.springframework.core.NestedExceptionUtils;
import org.springframework.util.function.SingletonSupplier;
import org.springframework.util.unit.DataSize;
import tools.jackson.core.JacksonException;
import tools.jackson.core.StreamReadConstraints;
import tools.jackson.core.json.JsonFactory;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.MissingNode;

/** Sends requests with one identity's TLS, proxy and timeouts. It follows no redirect, which could carry credentials away. */
final class Http {

    private static final Pattern HEADER_VALUE = Pattern.compile("[\\x20-\\x7e]+");

    private static final String MAX_BYTES = "max.response.bytes";

    /** A tree of tiny values takes many times the bytes of its text. */
    private static final int BYTES_PER_TOKEN = 32;

    private static final int FEWEST_TOKENS = 10_000;

    private final Supplier<HttpClient> client;

    private final Duration timeout;

    private final long maxBytes;

    private final String tooLarge;

    private final JsonMapper mapper;

    Http(RegistryKeys keys, Timeouts timeout, @Nullable SSLContext tls) {
        this.timeout = timeout.request();
        this.maxBytes = keys.bytes(MAX_BYTES, DataSize.ofMegabytes(16).toBytes());
        this.tooLarge = "the answer is larger than " + keys.fullName(MAX_BYTES) + " allows (" + maxBytes + ")";
        this.mapper = new JsonMapper(JsonFactory.builder()
                .streamReadConstraints(StreamReadConstraints.builder()
                        .maxTokenCount(Math.max(FEWEST_TOKENS, maxBytes / BYTES_PER_TOKEN))
                        .build())
                .build());
        HttpClient.Builder builder =
                HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).connectTimeout(timeout.connect());
        if (tls != null) {
            builder.sslContext(tls);
        }
        keys.get("proxy.host").ifPresent(host -> {
            keys.required("proxy.port", "proxy.host");
            int port = keys.number("proxy.port", 0);
            if (port > 65_535) {
                throw keys.invalid("proxy.port", "that is not a port", "Use a number up to 65535.");
            }
            builder.proxy(ProxySelector.of(InetSocketAddress.createUnresolved(host, port)));
        });
        this.client = SingletonSupplier.of(builder::build);
    }

    HttpResponse<byte[]> send(HttpRequest.Builder request) throws IOException {
        // A request's own timeout ends with the headers, and would let a stalled body hang for ever.
        CompletableFuture<HttpResponse<byte[]>> response =
                client.get().sendAsync(request.build(), head -> new BoundedBody(maxBytes, tooLarge));
        try {
            return response.get(timeout.toMillis(), TimeUnit.MILLISECONDS);
        } catch (java.util.concurrent.TimeoutException ex) {
            throw new HttpTimeoutException("no answer within " + timeout.toMillis() + " ms");
        } catch (ExecutionException ex) {
            throw ex.getCause() instanceof IOException io ? io : new IOException(ex.getCause());
        } catch (InterruptedException ex) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException("interrupted");
        } finally {
            response.cancel(true);
        }
    }

    /** A body as JSON, or a missing node if it is not, as from a proxy. */
    JsonNode json(byte[] body) {
        try {
            return mapper.readTree(body);
        } catch (JacksonException ex) {
            return MissingNode.getInstance();
        }
    }

    static boolean isHeaderValue(String value) {
        return HEADER_VALUE.matcher(value).matches();
    }

    static String describe(IOException error) {
        if (NestedExceptionUtils.getMostSpecificCause(error) instanceof UnresolvedAddressException) {
            return "unknown host";
        }
        if (error instanceof SSLException) {
            return "TLS failed (" + error.getMessage() + ")";
        }
        return error instanceof ConnectException
                ? "cannot connect"
                : requireNonNullElse(error.getMessage(), error.toString());
    }
}
