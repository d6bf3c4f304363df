package dev.twinkafka.internal.cluster.client;

import dev.twinkafka.internal.cluster.settings.Addresses;
import dev.twinkafka.internal.cluster.settings.ClientValues;
import dev.twinkafka.internal.config.Secrets;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.net.UnknownHostException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import org.apache.kafka.common.errors.AuthenticationException;
import org.apache.kafka.common.errors.SaslAuthenticationException;
import org.apache.kafka.common.protocol.Errors;

/** Turns a failure to reach a cluster into its probable cause. */
final class Diagnosis {

    private static final byte CORRELATION_ID = 1;

    /** ApiVersions version 0, which every listener without TLS answers before any login. */
    private static final byte[] API_VERSIONS = {0, 0, 0, 10, 0, 18, 0, 0, 0, 0, 0, CORRELATION_ID, -1, -1};

    /** SaslHandshake version 1. A listener with SASL takes or declines the mechanism; one without calls it illegal. */
    private static final byte[] SASL_HANDSHAKE = {
        0, 0, 0, 17, 0, 17, 0, 1, 0, 0, 0, CORRELATION_ID, -1, -1, 0, 5, 'P', 'L', 'A', 'I', 'N'
    };

    /** In both answers, after the size and the correlation id. */
    private static final int ERROR_CODE_AT = 8;

    private static final int TLS_ALERT = 0x15;

    private Diagnosis() {}

    static boolean isRefusal(Throwable error) {
        return Secrets.causes(error).stream().anyMatch(AuthenticationException.class::isInstance);
    }

    /** Whether the listener has shown that it uses SASL, by judging a login. */
    static boolean isRefusedLogin(Throwable error) {
        return Secrets.causes(error).stream().anyMatch(SaslAuthenticationException.class::isInstance);
    }

    /**
     * The cause, where the error tells it.
     *
     * @param protocolFitted whether the cluster has answered these settings before, or judged their login
     */
    static Optional<String> of(Throwable error, boolean protocolFitted) {
        String text = Secrets.causes(error).stream().map(Throwable::toString).collect(Collectors.joining(" "));
        if (text.contains("UnsupportedSaslMechanismException")) {
            return Optional.of("wrong SASL mechanism: the broker does not offer this sasl.mechanism");
        }
        if (text.contains("IllegalSaslStateException")) {
            // A broker answers a second renewal within a second just as a listener without SASL answers any login.
            return Optional.of(
                    protocolFitted
                            ? "login not renewed: the listener has used SASL before, and allows one renewal a second; "
                                    + "check the token's lifetime and the broker's connections.max.reauth.ms"
                            : "wrong protocol: the listener does not use SASL; check security.protocol");
        }
        if (text.contains("SaslAuthenticationException")) {
            return Optional.of("wrong credentials: the broker refused the user name, password or token");
        }
        if (text.contains("SslAuthenticationException")) {
            return Optional.of(ofTls(text));
        }
        if (text.contains("LoginException") || text.contains("JwtRetrieverException")) {
            return Optional.of(
                    "no login: the token server is down or refused the client, or sasl.jaas.config is wrong");
        }
        if (text.contains("Failed to load SSL keystore")
                || text.contains("Failed to load PEM")
                || text.contains("InvalidConfigurationException")) {
            return Optional.of("unreadable key store or trust store: check its location, type and password");
        }
        return Optional.empty();
    }

    private static String ofTls(String text) {
        if (text.contains("PKIX") || text.contains("CertPath")) {
            return "untrusted certificate: the trust store does not vouch for the broker's certificate, or it has expired";
        }
        if (text.contains("subject alternative") || text.contains("No name matching")) {
            return "wrong host name: the broker's certificate was not issued for this address";
        }
        if (text.contains("Unrecognized SSL message")) {
            return "wrong protocol: the listener does not use TLS; check security.protocol";
        }
        return "client certificate refused: the broker wants one that it trusts, or shares no TLS version with this client";
    }

    /** A client with the wrong protocol only times out, so ask the first address what it speaks. */
    static String ofSilence(Map<String, Object> settings, Duration timeout) {
        List<String> addresses = Addresses.in(settings);
        if (addresses.isEmpty()) {
            return "no address: set bootstrap.servers";
        }
        String address = addresses.get(0);
        String protocol = settings.getOrDefault(ClientValues.PROTOCOL, "PLAINTEXT")
                .toString()
                .toUpperCase(Locale.ROOT);
        long deadline = System.nanoTime() + timeout.toNanos();
        try (Socket socket = new Socket()) {
            socket.connect(
                    new InetSocketAddress(Addresses.host(address), Addresses.port(address)), millisUntil(deadline));
            return ofAnswer(
                    ask(socket, protocol.equals("PLAINTEXT") ? SASL_HANDSHAKE : API_VERSIONS, deadline),
                    address,
                    protocol);
        } catch (UnknownHostException e) {
            return "unknown host: " + Addresses.host(address) + " does not resolve";
        } catch (SocketTimeoutException e) {
            return "unreachable: " + address + " did not accept a connection within " + timeout.toMillis() + " ms";
        } catch (IOException | IllegalArgumentException e) {
            return "unreachable: nothing accepts connections at " + address;
        }
    }

    /** As much of the answer's beginning as comes in time. */
    private static ByteBuffer ask(Socket socket, byte[] request, long deadline) {
        ByteBuffer answer = ByteBuffer.allocate(ERROR_CODE_AT + Short.BYTES);
        try {
            socket.getOutputStream().write(request);
            while (answer.hasRemaining()) {
                socket.setSoTimeout(millisUntil(deadline));
                int next = socket.getInputStream().read();
                if (next < 0) {
                    break;
                }
                answer.put((byte) next);
            }
            return answer.flip();
        } catch (IOException e) {
            return answer.flip();
        }
    }

    private static int millisUntil(long deadline) {
        return (int) Math.max(1, TimeUnit.NANOSECONDS.toMillis(deadline - System.nanoTime()));
    }

    /** Blames the protocol only where the answer proves it. */
    private static String ofAnswer(ByteBuffer answer, String address, String protocol) {
        int first = answer.hasRemaining() ? answer.get(0) : -1;
        boolean clientTls = protocol.endsWith("SSL");
        if (first == TLS_ALERT && !clientTls || first == 0 && clientTls) {
            return "wrong protocol: " + address + (clientTls ? " does not use TLS" : " expects TLS")
                    + ", but security.protocol is " + protocol;
        }
        if (first != TLS_ALERT && first != 0) {
            return "no answer: " + address
                    + " accepts connections but says nothing; it is slow or stalled, is not Kafka, or does not speak "
                    + protocol;
        }
        if (protocol.equals("PLAINTEXT") && offersLogin(answer)) {
            return "wrong protocol: " + address + " is up and probably expects SASL, but security.protocol is "
                    + protocol;
        }
        return "no answer: " + address
                + " is up, but it is slow, or the addresses that its brokers advertise are out of reach"
                + (protocol.equals("SSL") ? ", or it wants a login, as with SASL_SSL" : "");
    }

    private static boolean offersLogin(ByteBuffer answer) {
        return answer.limit() == answer.capacity()
                && answer.getInt(Integer.BYTES) == CORRELATION_ID
                && (answer.getShort(ERROR_CODE_AT) == Errors.NONE.code()
                        || answer.getShort(ERROR_CODE_AT) == Errors.UNSUPPORTED_SASL_MECHANISM.code());
    }
}
