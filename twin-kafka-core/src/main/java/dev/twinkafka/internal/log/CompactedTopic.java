package dev.twinkafka.internal.log;

import dev.twinkafka.internal.cluster.Cluster;
import dev.twinkafka.internal.cluster.admin.AdminCalls;
import dev.twinkafka.internal.cluster.admin.TopicInfo;
import dev.twinkafka.internal.cluster.admin.TopicSettings;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.config.TopicConfig;
import org.apache.kafka.common.errors.InvalidConfigurationException;
import org.apache.kafka.common.errors.PolicyViolationException;
import org.jspecify.annotations.Nullable;

/** A topic of one partition in which twin-kafka keeps state. */
public record CompactedTopic(Cluster cluster, String name) {

    private static final Map<String, String> COMPACTED =
            Map.of(TopicConfig.CLEANUP_POLICY_CONFIG, TopicConfig.CLEANUP_POLICY_COMPACT);

    /** Only closed segments are compacted, and each new reader reads what is not. */
    private static final Map<String, String> WITH_SHORT_SEGMENTS = Map.of(
            TopicConfig.CLEANUP_POLICY_CONFIG,
            TopicConfig.CLEANUP_POLICY_COMPACT,
            TopicConfig.SEGMENT_MS_CONFIG,
            "600000");

    /**
     * @param user what needs the topic, for messages
     * @param wasDeleted whether a broker may have made it again with its defaults, for a producer
     * @throws KafkaException if it is missing and cannot be made, or would lose its records
     */
    public TopicInfo require(String user, boolean wasDeleted) {
        AdminCalls admin = cluster.writingAdmin();
        TopicInfo topic = admin.describe(List.of(name)).found().get(name);
        if (topic == null) {
            create(admin, user);
            topic = admin.describeNew(name);
        }
        TopicSettings settings =
                admin.settings(List.of(name)).unlessRefused(name).orElse(null);
        String policy = settings == null ? null : settings.values().get(TopicConfig.CLEANUP_POLICY_CONFIG);
        if (settings != null
                && policy != null
                && !policy.equals(TopicConfig.CLEANUP_POLICY_COMPACT)
                && (settings.customized() || !wasDeleted || admin.alter(name, COMPACTED) != null)) {
            throw new KafkaException("the topic " + name + " has cleanup.policy=" + policy
                    + ", which would delete its records; set it to compact");
        }
        return topic;
    }

    private void create(AdminCalls admin, String user) {
        KafkaException refused = cluster.createsTopics()
                ? create(admin, WITH_SHORT_SEGMENTS)
                : new KafkaException("topics are not created on this cluster");
        if (refused instanceof PolicyViolationException || refused instanceof InvalidConfigurationException) {
            // Managed services let only some settings be set.
            refused = create(admin, COMPACTED);
        }
        if (refused != null) {
            throw new KafkaException(user + " needs the topic " + name
                    + ", with one partition and cleanup.policy=compact, and could not create it: "
                    + cluster.describe(refused));
        }
    }

    private @Nullable KafkaException create(AdminCalls admin, Map<String, String> settings) {
        return admin.create(List.of(AdminCalls.newTopic(name, 1, settings))).get(name);
    }
}
