package dev.twinkafka.test;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsParameters;
import com.sun.net.httpserver.HttpsServer;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.BindException;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.ToIntFunction;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLParameters;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;

/**
 * A schema registry in this JVM, on 127.0.0.1, that speaks Confluent's REST API. It has references,
 * contexts, GUIDs and soft deletes, and can be made to fail. It keeps compatibility levels in memory,
 * and does not check them.
 */
public final class LocalRegistry implements AutoCloseable {

    private static final int REQUESTS_KEPT = 1_000;

    private final int port;

    private final @Nullable SSLContext tls;

    private final boolean mutualTls;

    private final RegistryStore store;

    private final RegistryApi api;

    private final Deque<Request> requests = new ArrayDeque<>();

    private volatile ToIntFunction<Request> faults = request -> 0;

    private @Nullable HttpServer server;

    private LocalRegistry(Builder builder) {
        this.port = builder.port == 0 ? Ports.free() : builder.port;
        this.tls = builder.tls;
        this.mutualTls = builder.mutualTls;
        this.store = new RegistryStore(builder.firstId, builder.dataFile);
        this.api = new RegistryApi(store, builder.guids);
    }

    public static Builder builder() {
        return new Builder();
    }

    public String url() {
        return (tls == null ? "http://" : "https://") + Ports.HOST + ":" + port;
    }

    /** Registers an Avro schema, and returns its id. */
    public int register(String subject, String avroSchema) {
        return register(subject, "AVRO", avroSchema);
    }

    /** Registers a schema of type {@code AVRO}, {@code JSON} or {@code PROTOBUF}, and returns its id. */
    public int register(String subject, String type, String schema) {
        return register(subject, Map.of("schemaType", type, "schema", schema));
    }

    /** Registers what a REST request would hold, with its references, metadata or rules, and returns the id. */
    public int register(String subject, Map<String, ?> request) {
        return store.register(subject, RegistryStore.JSON.valueToTree(request)).id();
    }

    public List<String> subjects() {
        return store.subjects();
    }

    /** The id of a subject's latest version. */
    public int latestId(String subject) {
        return store.version(subject, "latest", false).id();
    }

    /** Deletes a subject softly: its schemas are still served by id. */
    public void delete(String subject) {
        store.softDelete(subject);
    }

    /** Answers every request with an HTTP status (503) or one of Confluent's error codes (40901). */
    public void failWith(int code) {
        failWith(request -> code);
    }

    /** Answers each request with the code that the function gives, or as usual where it gives 0. */
    public void failWith(ToIntFunction<Request> faults) {
        this.faults = faults;
    }

    /** Ends {@link #failWith}. */
    public void recover() {
        failWith(0);
    }

    /** The last thousand requests, oldest first. */
    public List<Request> requests() {
        synchronized (requests) {
            return List.copyOf(requests);
        }
    }

    /** Starts again on the same port, with the same schemas. */
    public synchronized void start() {
        if (server == null) {
            HttpServer starting = bind(new InetSocketAddress(Ports.HOST, port));
            starting.createContext("/", this::serve);
            // The server's thread inherits this one's daemon status, and must not keep a JVM alive.
            CompletableFuture.runAsync(starting::start, task -> {
                        Thread daemon = new Thread(task);
                        daemon.setDaemon(true);
                        daemon.start();
                    })
                    .join();
            server = starting;
        }
    }

    public synchronized void stop() {
        if (server != null) {
            server.stop(0);
            server = null;
        }
    }

    @Override
    public void close() {
        stop();
    }

    private HttpServer bind(InetSocketAddress address) {
        try {
            if (tls == null) {
                return HttpServer.create(address, 0);
            }
            HttpsServer secure = HttpsServer.create(address, 0);
            secure.setHttpsConfigurator(new HttpsConfigurator(tls) {
                @Override
                public void configure(HttpsParameters connection) {
                    SSLParameters parameters = getSSLContext().getDefaultSSLParameters();
                    parameters.setNeedClientAuth(mutualTls);
                    connection.setSSLParameters(parameters);
                }
            });
            return secure;
        } catch (BindException ex) {
            throw new PortInUseException(port);
        } catch (IOException ex) {
            throw new UncheckedIOException(ex);
        }
    }

    private void serve(HttpExchange exchange) throws IOException {
        try (exchange) {
            int status = 200;
            Object answer;
            try {
                answer = answer(exchange);
            } catch (RegistryError error) {
                status = error.status();
                answer = Map.of("error_code", error.code(), "message", String.valueOf(error.getMessage()));
            }
            byte[] body = RegistryStore.JSON.writeValueAsBytes(answer);
            exchange.getResponseHeaders().set("Content-Type", "application/vnd.schemaregistry.v1+json");
            // On a kept connection, this server's separate writes cost each answer a delayed ACK.
            exchange.getResponseHeaders().set("Connection", "close");
            exchange.sendResponseHeaders(status, body.length);
            exchange.getResponseBody().write(body);
        }
    }

    private Object answer(HttpExchange exchange) throws IOException {
        byte[] body = exchange.getRequestBody().readAllBytes();
        Map<String, String> headers = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        exchange.getRequestHeaders().forEach((name, values) -> headers.put(name, String.join(",", values)));
        Request request = new Request(
                exchange.getRequestMethod(), exchange.getRequestURI().toString(), Collections.unmodifiableMap(headers));
        synchronized (requests) {
            if (requests.size() == REQUESTS_KEPT) {
                requests.removeFirst();
            }
            requests.addLast(request);
        }
        int fault = faults.applyAsInt(request);
        if (fault != 0) {
            throw new RegistryError(fault, "Failing as the test asked");
        }
        try {
            return api.answer(request.method(), exchange.getRequestURI(), RegistryStore.JSON.readTree(body));
        } catch (JacksonException ex) {
            throw new RegistryError(400, ex.getOriginalMessage());
        }
    }

    /**
     * A request as it arrived.
     *
     * @param target the path and query, still percent-encoded
     * @param headers by name, in any case
     */
    public record Request(String method, String target, Map<String, String> headers) {}

    /** Describes a registry before it starts. */
    public static final class Builder {

        private int port;

        private int firstId = 1;

        private boolean guids = true;

        private @Nullable Path dataFile;

        private @Nullable SSLContext tls;

        private boolean mutualTls;

        private Builder() {}

        /** A free port by default. */
        public Builder port(int port) {
            this.port = port;
            return this;
        }

        /** The id of the first schema; 1 by default. */
        public Builder firstId(int firstId) {
            this.firstId = firstId;
            return this;
        }

        /** False to act as an older registry, which has no GUIDs. */
        public Builder guids(boolean guids) {
            this.guids = guids;
            return this;
        }

        /** A file in which the schemas outlive the registry. */
        public Builder dataFile(Path dataFile) {
            this.dataFile = dataFile;
            return this;
        }

        /** Serves HTTPS with this context's key. */
        public Builder tls(SSLContext tls) {
            this.tls = tls;
            return this;
        }

        /** Serves HTTPS, and only to clients with a certificate that this context trusts. */
        public Builder mutualTls(SSLContext tls) {
            this.mutualTls = true;
            return tls(tls);
        }

        public LocalRegistry start() {
            LocalRegistry registry = new LocalRegistry(this);
            registry.start();
            return registry;
        }
    }
}
