package dev.twinkafka.cluster;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.UnknownHostException;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.apache.kafka.common.errors.AuthenticationException;

/** Turns a failure to reach a cluster into its probable cause. */
final class Diagnosis {

    /** ApiVersions version 0, which every listener without TLS answers before any login. */
    private static final byte[] API_VERSIONS = {0, 0, 0, 10, 0, 18, 0, 0, 0, 0, 0, 1, -1, -1};

    private static final int TLS_ALERT = 0x15;

    private Diagnosis() {}

    static boolean isRefusal(Throwable error) {
        return Secrets.causes(error).stream().anyMatch(AuthenticationException.class::isInstance);
    }

    /** The cause, where the error alone tells it. */
    static Optional<String> of(Throwable error) {
        String text = Secrets.causes(error).stream().map(Throwable::toString).collect(Collectors.joining(" "));
        if (text.contains("UnsupportedSaslMechanismException")) {
            return Optional.of("wrong SASL mechanism: the broker does not offer this sasl.mechanism");
        }
        if (text.contains("IllegalSaslStateException")) {
            return Optional.of("wrong protocol: the listener does not use SASL; check security.protocol");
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
    static String ofSilence(Map<String, Object> settings, Duration patience) {
        List<String> addresses = Addresses.in(settings);
        if (addresses.isEmpty()) {
            return "no address: set bootstrap.servers";
        }
        String address = addresses.get(0);
        String protocol = settings.getOrDefault(ClientValues.PROTOCOL, "PLAINTEXT")
                .toString()
                .toUpperCase(Locale.ROOT);
        int millis = (int) Math.max(1, patience.toMillis() / 2);
        try (Socket socket = new Socket()) {
            socket.connect(new InetSocketAddress(Addresses.host(address), Addresses.port(address)), millis);
            socket.setSoTimeout(millis);
            return ofFirstByte(firstByte(socket), address, protocol);
        } catch (UnknownHostException e) {
            return "unknown host: " + Addresses.host(address) + " does not resolve";
        } catch (IOException | IllegalArgumentException e) {
            return "unreachable: nothing accepts connections at " + address;
        }
    }

    private static int firstByte(Socket socket) {
        try {
            socket.getOutputStream().write(API_VERSIONS);
            return socket.getInputStream().read();
        } catch (IOException e) {
            return -1;
        }
    }

    private static String ofFirstByte(int first, String address, String protocol) {
        boolean clientTls = protocol.endsWith("SSL");
        if (first == TLS_ALERT && !clientTls || first == 0 && clientTls) {
            return "wrong protocol: " + address + (clientTls ? " does not use TLS" : " expects TLS")
                    + ", but security.protocol is " + protocol;
        }
        if (first != TLS_ALERT && first != 0) {
            return "no answer: " + address
                    + " accepts connections but says nothing; it is stalled, is not Kafka, or does not speak "
                    + protocol;
        }
        return protocol.startsWith("SASL")
                ? "no answer: " + address + " is up, but the addresses that its brokers advertise may be out of reach"
                : "wrong protocol: " + address + " is up and probably expects SASL, but security.protocol is "
                        + protocol + "; or the addresses that its brokers advertise are out of reach";
    }
}
