package dev.twinkafka.internal.cluster.admin;

import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.Config;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.common.config.TopicConfig;
import org.apache.kafka.common.record.TimestampType;

/**
 * A topic's effective settings.
 *
 * @param own those that were set on the topic, and are not its cluster's defaults
 */
public record TopicSettings(Map<String, String> values, Map<String, String> own) {

    public static TopicSettings of(Config config) {
        return new TopicSettings(
                valuesOf(config, entry -> true),
                valuesOf(config, entry -> entry.source() == ConfigEntry.ConfigSource.DYNAMIC_TOPIC_CONFIG));
    }

    private static Map<String, String> valuesOf(Config config, Predicate<ConfigEntry> wanted) {
        return config.entries().stream()
                .filter(entry -> entry.value() != null)
                .filter(wanted)
                .collect(Collectors.toMap(ConfigEntry::name, ConfigEntry::value));
    }

    public boolean customized() {
        return !own.isEmpty();
    }

    public boolean compacted() {
        return values.getOrDefault(TopicConfig.CLEANUP_POLICY_CONFIG, "").contains(TopicConfig.CLEANUP_POLICY_COMPACT);
    }

    /** Whether the broker replaces each record's timestamp with the time of its arrival. */
    public boolean restamps() {
        return TimestampType.LOG_APPEND_TIME.name.equals(values.get(TopicConfig.MESSAGE_TIMESTAMP_TYPE_CONFIG));
    }

    /** The topic's message format, if it is from before headers and idempotent producers. */
    public Optional<String> formatWithoutHeaders() {
        // Kafka 3 still lists the key, and ignores it. The second key shows that a broker is of 3.6 or later.
        return Optional.ofNullable(values.get("message.format.version"))
                .filter(format ->
                        format.matches("0\\.(8|9|10)\\b.*") && !values.containsKey("message.timestamp.after.max.ms"));
    }
}
