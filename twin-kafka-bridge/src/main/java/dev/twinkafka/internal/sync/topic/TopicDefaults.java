package dev.twinkafka.internal.sync.topic;

import dev.twinkafka.internal.cluster.admin.AdminCalls;
import dev.twinkafka.internal.cluster.admin.TopicSettings;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.apache.kafka.clients.admin.CreateTopicsResult;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.config.TopicConfig;
import org.apache.kafka.common.errors.RetriableException;
import org.apache.kafka.common.record.TimestampType;
import org.jspecify.annotations.Nullable;

/**
 * What a cluster gives a topic that asks for nothing.
 *
 * @param settings empty where the cluster will not tell
 */
public record TopicDefaults(int partitions, int replicas, Map<String, String> settings) {

    /**
     * Asks by a trial creation, which needs no right beyond the real one's.
     *
     * @param absentTopic a name that is free
     * @param partitions null for the cluster's default
     * @throws KafkaException if the cluster does not answer
     */
    public static TopicDefaults ask(AdminCalls admin, String absentTopic, @Nullable Integer partitions) {
        CreateTopicsResult trial = admin.tryCreating(
                List.of(new NewTopic(absentTopic, Optional.ofNullable(partitions), Optional.empty())));
        KafkaException failure = AdminCalls.failureOf(trial.config(absentTopic));
        if (failure instanceof RetriableException) {
            throw failure;
        }
        return failure != null
                ? new TopicDefaults(1, 1, Map.of())
                : new TopicDefaults(
                        AdminCalls.get(trial.numPartitions(absentTopic)),
                        AdminCalls.get(trial.replicationFactor(absentTopic)),
                        TopicSettings.of(AdminCalls.get(trial.config(absentTopic)))
                                .values());
    }

    /** What a new target must ask for. Managed services refuse many settings even at their default values. */
    Map<String, String> overridesFor(FollowedSettings wanted) {
        Map<String, String> overrides = new TreeMap<>(wanted.values());
        overrides.entrySet().removeIf(setting -> setting.getValue().equals(settings.get(setting.getKey())));
        // Defaults that are not told may be any.
        TopicSettings defaults = new TopicSettings(settings, Map.of());
        if (settings.isEmpty() || defaults.restamps()) {
            overrides.put(TopicConfig.MESSAGE_TIMESTAMP_TYPE_CONFIG, TimestampType.CREATE_TIME.name);
        }
        if ((settings.isEmpty() || defaults.compacted())
                && !wanted.values().containsKey(TopicConfig.CLEANUP_POLICY_CONFIG)) {
            // Records that get other keys would replace each other.
            overrides.put(TopicConfig.CLEANUP_POLICY_CONFIG, TopicConfig.CLEANUP_POLICY_DELETE);
        }
        return overrides;
    }
}
