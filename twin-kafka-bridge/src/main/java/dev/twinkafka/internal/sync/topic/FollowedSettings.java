package dev.twinkafka.internal.sync.topic;

import dev.twinkafka.internal.provenance.TopicLocation;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SortedMap;
import java.util.TreeMap;
import org.apache.kafka.common.config.TopicConfig;

/** The topic settings that a target takes from its source. Replicas, throttles and the like belong to one cluster. */
public record FollowedSettings(SortedMap<String, String> values) {

    private static final List<String> ALWAYS = List.of(
            TopicConfig.RETENTION_MS_CONFIG, TopicConfig.RETENTION_BYTES_CONFIG, TopicConfig.MAX_MESSAGE_BYTES_CONFIG);

    private static final List<String> WITH_KEYS = List.of(
            TopicConfig.CLEANUP_POLICY_CONFIG, TopicConfig.DELETE_RETENTION_MS_CONFIG,
            TopicConfig.MIN_COMPACTION_LAG_MS_CONFIG, TopicConfig.MAX_COMPACTION_LAG_MS_CONFIG);

    static boolean isUsual(String key) {
        return ALWAYS.contains(key) || WITH_KEYS.contains(key);
    }

    /** What the target of a topic with these settings should have. */
    static FollowedSettings of(Map<String, String> source, boolean keysKept) {
        SortedMap<String, String> values = new TreeMap<>(source);
        values.keySet().removeIf(key -> !ALWAYS.contains(key) && !(keysKept && WITH_KEYS.contains(key)));
        if (!keysKept && TopicConfig.CLEANUP_POLICY_COMPACT.equals(source.get(TopicConfig.CLEANUP_POLICY_CONFIG))) {
            // A topic that is only compacted ignores its retention; the target would act on it.
            values.put(TopicConfig.RETENTION_MS_CONFIG, "-1");
            values.put(TopicConfig.RETENTION_BYTES_CONFIG, "-1");
        }
        return new FollowedSettings(values);
    }

    /** The target's values for the same keys. */
    FollowedSettings on(Map<String, String> target) {
        SortedMap<String, String> actual = new TreeMap<>(values);
        actual.replaceAll((key, value) -> target.getOrDefault(key, value));
        return new FollowedSettings(actual);
    }

    /** Stable across runs and releases, since it is stored. Never 0. */
    int fingerprint() {
        return (int) TopicLocation.hash(values.toString()) | 1;
    }

    List<String> keysThatDifferFrom(FollowedSettings other) {
        return values.keySet().stream()
                .filter(key -> !Objects.equals(values.get(key), other.values.get(key)))
                .toList();
    }
}
