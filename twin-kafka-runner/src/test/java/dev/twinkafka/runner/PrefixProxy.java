package dev.twinkafka.runner;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.function.UnaryOperator;

/** Serves one server under a prefix and with a login, as a company's gateway does. */
final class PrefixProxy implements AutoCloseable {

    private static final String PREFIX = "/tools/kafka";

    private final HttpServer server = HttpServer.create(new InetSocketAddress("127.0.0.1", 0), 0);
    private final HttpClient client =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
    private final String authorization;
    private volatile String target;
    private volatile UnaryOperator<byte[]> migration = UnaryOperator.identity();

    PrefixProxy(String target, String authorization) throws IOException {
        this.target = target;
        this.authorization = authorization;
        server.createContext(PREFIX, this::forward);
        server.start();
    }

    String address() {
        return "http://127.0.0.1:" + server.getAddress().getPort() + PREFIX;
    }

    void leadTo(String other) {
        target = other;
    }

    /** Changes what the server says of the migration. */
    void change(UnaryOperator<byte[]> answer) {
        migration = answer;
    }

    private void forward(HttpExchange exchange) throws IOException {
        try (exchange) {
            HttpRequest.Builder request = HttpRequest.newBuilder(URI.create(
                            target + exchange.getRequestURI().toString().substring(PREFIX.length())))
                    .method(
                            exchange.getRequestMethod(),
                            HttpRequest.BodyPublishers.ofByteArray(
                                    exchange.getRequestBody().readAllBytes()))
                    .header("Authorization", authorization);
            exchange.getRequestHeaders()
                    .forEach((name, values) -> values.stream()
                            .filter(value -> !name.matches("(?i)host|connection|content-length"))
                            .forEach(value -> request.header(name, value)));
            HttpResponse<byte[]> response = client.sendAsync(request.build(), HttpResponse.BodyHandlers.ofByteArray())
                    .join();
            response.headers()
                    .map()
                    .forEach((name, values) -> values.stream()
                            .filter(value -> !name.matches("(?i)transfer-encoding|content-length"))
                            .forEach(value -> exchange.getResponseHeaders().add(name, value)));
            exchange.sendResponseHeaders(response.statusCode(), 0);
            exchange.getResponseBody()
                    .write(
                            exchange.getRequestURI().getPath().endsWith("/api/migration")
                                    ? migration.apply(response.body())
                                    : response.body());
        }
    }

    @Override
    public void close() {
        server.stop(0);
    }
}
