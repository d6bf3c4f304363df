package dev.twinkafka.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.Signature;
import java.security.interfaces.RSAPublicKey;
import java.time.Duration;
import java.time.Instant;
import java.util.Base64;

/** An OAuth server on loopback that hands one client short-lived signed tokens. */
final class TokenServer implements AutoCloseable {

    static final String CLIENT = "service";

    static final String SECRET = "oauth-secret";

    static final String AUDIENCE = "kafka";

    static final Duration LIFETIME = Duration.ofSeconds(3);

    private final HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);

    private final KeyPair keys;

    private volatile boolean refusing;

    private volatile Instant lastExpiry = Instant.EPOCH;

    TokenServer() throws IOException, GeneralSecurityException {
        KeyPairGenerator generator = KeyPairGenerator.getInstance("RSA");
        generator.initialize(2048);
        keys = generator.generateKeyPair();
        RSAPublicKey key = (RSAPublicKey) keys.getPublic();
        server.createContext(
                "/keys",
                exchange -> answer(
                        exchange,
                        200,
                        "{\"keys\":[{\"kty\":\"RSA\",\"kid\":\"one\",\"alg\":\"RS256\",\"n\":\"%s\",\"e\":\"%s\"}]}"
                                .formatted(
                                        encode(key.getModulus().toByteArray()),
                                        encode(key.getPublicExponent().toByteArray()))));
        server.createContext("/token", this::issue);
        server.start();
    }

    String url(String path) {
        return "http://127.0.0.1:" + server.getAddress().getPort() + path;
    }

    void refuse(boolean refuse) {
        refusing = refuse;
    }

    boolean allExpired() {
        return Instant.now().isAfter(lastExpiry);
    }

    private void issue(HttpExchange exchange) throws IOException {
        String expected = "Basic " + Base64.getEncoder().encodeToString((CLIENT + ":" + SECRET).getBytes(UTF_8));
        if (refusing || !expected.equals(exchange.getRequestHeaders().getFirst("Authorization"))) {
            answer(exchange, 401, "{\"error\":\"invalid_client\"}");
            return;
        }
        long now = Instant.now().getEpochSecond();
        lastExpiry = Instant.ofEpochSecond(now).plus(LIFETIME);
        String claims = "{\"sub\":\"%s\",\"aud\":\"%s\",\"iss\":\"%s\",\"iat\":%d,\"exp\":%d}"
                .formatted(CLIENT, AUDIENCE, url(""), now, now + LIFETIME.toSeconds());
        String unsigned =
                encode("{\"alg\":\"RS256\",\"kid\":\"one\"}".getBytes(UTF_8)) + "." + encode(claims.getBytes(UTF_8));
        try {
            Signature signature = Signature.getInstance("SHA256withRSA");
            signature.initSign(keys.getPrivate());
            signature.update(unsigned.getBytes(UTF_8));
            answer(exchange, 200, "{\"access_token\":\"" + unsigned + "." + encode(signature.sign()) + "\"}");
        } catch (GeneralSecurityException e) {
            throw new IOException(e);
        }
    }

    private static void answer(HttpExchange exchange, int status, String json) throws IOException {
        try (exchange) {
            exchange.getRequestBody().readAllBytes();
            exchange.sendResponseHeaders(status, json.length());
            exchange.getResponseBody().write(json.getBytes(UTF_8));
        }
    }

    private static String encode(byte[] bytes) {
        return Base64.getUrlEncoder().withoutPadding().encodeToString(bytes);
    }

    @Override
    public void close() {
        server.stop(0);
    }
}
