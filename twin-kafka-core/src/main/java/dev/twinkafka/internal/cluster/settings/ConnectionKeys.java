package dev.twinkafka.internal.cluster.settings;

import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.clients.admin.AdminClientConfig;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.producer.ProducerConfig;

/** The client settings that say where a cluster is and how to log in to it. */
public final class ConnectionKeys {

    private static final List<String> PREFIXES =
            List.of("security.", "sasl.", "ssl.", "config.providers", "org.springframework.boot.ssl.SslBundle");

    private ConnectionKeys() {}

    static boolean isSecurity(String key) {
        return PREFIXES.stream().anyMatch(key::startsWith);
    }

    public static boolean isConnection(String key) {
        return key.equals(Addresses.KEY) || isSecurity(key);
    }

    /** The address and the security settings. */
    public static Map<String, Object> of(Map<String, Object> settings) {
        Map<String, Object> connection = new HashMap<>(settings);
        connection.keySet().removeIf(key -> !isSecurity(key));
        connection.put(Addresses.KEY, Addresses.in(settings));
        return connection;
    }

    /**
     * Whether a client only shares the address of one that is secured. A port speaks one protocol, so the application
     * cannot be using both.
     */
    public static boolean isUnusedBeside(Map<String, Object> client, Map<String, Object> other) {
        return Addresses.in(client).equals(Addresses.in(other))
                && !client.containsKey(ClientValues.PROTOCOL)
                && other.containsKey(ClientValues.PROTOCOL)
                && client.keySet().stream().filter(ConnectionKeys::isSecurity).allMatch(other::containsKey);
    }

    /** Gives a client that has no address the other client's, and its security too unless it has its own. */
    public static Map<String, Object> borrow(Map<String, Object> settings, Map<String, Object> lender) {
        Map<String, Object> result = new HashMap<>(settings);
        of(lender).forEach(result::putIfAbsent);
        result.put(Addresses.KEY, Addresses.in(lender));
        return result;
    }

    /** A producer's or consumer's settings without the keys that only those clients know. */
    public static Map<String, Object> forAdmin(Map<String, Object> settings) {
        Set<String> foreign = new HashSet<>(ProducerConfig.configNames());
        foreign.addAll(ConsumerConfig.configNames());
        foreign.removeAll(AdminClientConfig.configNames());
        // A producer's retries and a consumer's API timeout mean something else to an admin client.
        foreign.addAll(List.of("client.id", "retries", "default.api.timeout.ms"));
        Map<String, Object> admin = new HashMap<>(settings);
        admin.keySet().removeIf(key -> foreign.contains(key) || ClientSettings.isRegistryKey(key));
        return admin;
    }
}
