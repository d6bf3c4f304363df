package dev.twinkafka.internal.config;

import dev.twinkafka.internal.support.KafkaLine;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The JVM-wide list of URLs that Kafka's OAuth login may call. */
public final class TokenEndpoints {

    public static final String ALLOW_LIST = "org.apache.kafka.sasl.oauthbearer.allowed.urls";

    private static final List<String> KEYS =
            List.of("sasl.oauthbearer.token.endpoint.url", "bearer.auth.issuer.endpoint.url");

    private TokenEndpoints() {}

    /** Adds the token URLs in a Kafka or registry client's settings, and keeps what the list already holds. */
    public static synchronized void allow(Map<String, ?> settings) {
        // Without a list Kafka 3 allows every URL, and a list would lock out the JVM's other clients.
        if (!KafkaLine.KAFKA_4 && System.getProperty(ALLOW_LIST) == null) {
            return;
        }
        Set<String> allowed = new LinkedHashSet<>(
                Arrays.asList(System.getProperty(ALLOW_LIST, "").strip().split("\\s*,\\s*")));
        allowed.remove("");
        int before = allowed.size();
        settings.forEach((key, value) -> {
            String url = String.valueOf(value).strip();
            // A comma would smuggle a second entry into the list.
            if (KEYS.stream().anyMatch(key::endsWith) && url.matches("(?i)(https?|file):[^,]+")) {
                allowed.add(url);
            }
        });
        if (allowed.size() > before) {
            System.setProperty(ALLOW_LIST, String.join(",", allowed));
        }
    }
}
