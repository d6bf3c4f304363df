package dev.twinkafka.internal.cluster.settings;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Who runs a cluster, where that changes what its clients may do. */
public enum Vendor {
    APACHE,
    CONFLUENT,
    MSK,
    EVENT_HUBS;

    private static final Logger LOG = LoggerFactory.getLogger(Vendor.class);

    private static final Pattern EVENT_HUBS_HOST =
            Pattern.compile("(?i).+\\.servicebus\\.(windows\\.net|usgovcloudapi\\.net|chinacloudapi\\.cn)\\.?");

    /** Azure drops a connection that has been idle for four minutes, and does not say so. */
    private static final int IDLE_MS = 180_000;

    private static final int LARGEST_REQUEST = 1_046_528;

    public static Vendor at(List<String> addresses) {
        return addresses.stream().map(Addresses::host).anyMatch(EVENT_HUBS_HOST.asMatchPredicate())
                ? EVENT_HUBS
                : APACHE;
    }

    public boolean createsTopics() {
        return this != EVENT_HUBS;
    }

    /** What one of twin-kafka's own topics is called there. A hub's name must begin with a letter or a digit. */
    public String ownTopic(String name) {
        return this == EVENT_HUBS ? name.replaceFirst("^[._-]+(?=[A-Za-z0-9])", "") : name;
    }

    /** Whether an application's producer must leave its own codec behind, and take the one set for this cluster. */
    public boolean limitsCodecs() {
        return this == EVENT_HUBS;
    }

    /** The producer's codec, if the cluster takes no records in it. */
    public Optional<String> refusedCodec(Map<String, Object> producer) {
        return Optional.ofNullable(producer.get("compression.type"))
                .map(codec -> codec.toString().strip())
                .filter(codec -> limitsCodecs() && !codec.matches("(?i)none|gzip"));
    }

    /** The settings with the vendor's limits filled in where the user set nothing. */
    public Map<String, Object> withLimits(Map<String, Object> settings, ClientRole role) {
        Map<String, Object> result = new HashMap<>(settings);
        if (this == EVENT_HUBS) {
            result.putIfAbsent("connections.max.idle.ms", IDLE_MS);
            result.putIfAbsent("metadata.max.age.ms", IDLE_MS);
            // Kafka refuses a request timeout above the delivery timeout, which the user may have lowered.
            if (number(settings, "delivery.timeout.ms", Long.MAX_VALUE) - number(settings, "linger.ms", 5) >= 60_000) {
                result.putIfAbsent("request.timeout.ms", 60_000);
            }
            if (role == ClientRole.PRODUCER) {
                result.putIfAbsent("metadata.max.idle.ms", IDLE_MS);
                result.putIfAbsent("max.request.size", 1_000_000);
                // Said outright, or a route would compress: only the upper tiers take compression, and only gzip.
                result.putIfAbsent("compression.type", "none");
            }
        }
        return result;
    }

    public void warnAboveLimits(Map<String, Object> settings, String client) {
        if (this == EVENT_HUBS) {
            Map.of(
                            "connections.max.idle.ms",
                            IDLE_MS,
                            "metadata.max.age.ms",
                            IDLE_MS,
                            "metadata.max.idle.ms",
                            IDLE_MS,
                            "max.request.size",
                            LARGEST_REQUEST)
                    .forEach((key, limit) -> {
                        if (number(settings, key, 0) > limit) {
                            LOG.warn(
                                    "The {} has {}={}, above the Event Hubs limit of {}; expect dropped connections",
                                    client,
                                    key,
                                    settings.get(key),
                                    limit);
                        }
                    });
        }
    }

    private static long number(Map<String, Object> settings, String key, long fallback) {
        String text = String.valueOf(settings.get(key)).strip();
        return text.matches("\\d{1,18}") ? Long.parseLong(text) : fallback;
    }
}
