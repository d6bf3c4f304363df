package dev.twinkafka.internal.cluster.admin;

import java.util.Map;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.Config;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.common.config.TopicConfig;
import org.apache.kafka.common.record.TimestampType;

/**
 * A topic's effective settings.
 *
 * @param customized whether any is the topic's own, and not its cluster's default
 */
public record TopicSettings(Map<String, String> values, boolean customized) {

    public static TopicSettings of(Config config) {
        return new TopicSettings(
                config.entries().stream()
                        .filter(entry -> entry.value() != null)
                        .collect(Collectors.toMap(ConfigEntry::name, ConfigEntry::value)),
                config.entries().stream()
                        .anyMatch(entry -> entry.source() == ConfigEntry.ConfigSource.DYNAMIC_TOPIC_CONFIG));
    }

    public boolean compacted() {
        return values.getOrDefault(TopicConfig.CLEANUP_POLICY_CONFIG, "").contains(TopicConfig.CLEANUP_POLICY_COMPACT);
    }

    /** Whether the broker replaces each record's timestamp with the time of its arrival. */
    public boolean restamps() {
        return TimestampType.LOG_APPEND_TIME.name.equals(values.get(TopicConfig.MESSAGE_TIMESTAMP_TYPE_CONFIG));
    }
}
