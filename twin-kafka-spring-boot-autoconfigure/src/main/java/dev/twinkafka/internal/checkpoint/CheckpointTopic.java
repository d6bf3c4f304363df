package dev.twinkafka.internal.checkpoint;

import dev.twinkafka.internal.cluster.Cluster;
import dev.twinkafka.internal.cluster.admin.AdminCalls;
import dev.twinkafka.internal.cluster.admin.TopicInfo;
import dev.twinkafka.internal.cluster.admin.TopicSettings;
import dev.twinkafka.internal.route.TopicNames;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.config.TopicConfig;
import org.apache.kafka.common.errors.InvalidConfigurationException;
import org.apache.kafka.common.errors.PolicyViolationException;
import org.jspecify.annotations.Nullable;

/** Keeps the topic that holds an exactly-once route's checkpoints in existence, and compacted. Any thread may use it. */
public final class CheckpointTopic {

    private static final Map<String, String> COMPACTED =
            Map.of(TopicConfig.CLEANUP_POLICY_CONFIG, TopicConfig.CLEANUP_POLICY_COMPACT);

    /** Only closed segments are compacted, and each takeover reads what is not. */
    private static final Map<String, String> WITH_SHORT_SEGMENTS = Map.of(
            TopicConfig.CLEANUP_POLICY_CONFIG,
            TopicConfig.CLEANUP_POLICY_COMPACT,
            TopicConfig.SEGMENT_MS_CONFIG,
            "600000");

    private final Cluster target;

    private final String name;

    private final AtomicInteger replacements = new AtomicInteger();

    /** Null unless a producer may be using it. */
    private volatile @Nullable TopicInfo inUse;

    public CheckpointTopic(Cluster target, String group) {
        this.target = target;
        this.name = TopicNames.CHECKPOINT_PREFIX + CheckpointFormat.nameFor(group);
    }

    public String name() {
        return name;
    }

    /** Changes when the topic was deleted under the route, and its claims with it. */
    public int replacements() {
        return replacements.get();
    }

    public void look() {
        TopicInfo known = inUse;
        if (known == null) {
            return;
        }
        AdminCalls.Described described = target.writingAdmin().describe(List.of(name));
        TopicInfo current = described.found().get(name);
        if (described.denied().isEmpty() && (current == null || current.replaces(known.id()))) {
            inUse = null;
            replacements.incrementAndGet();
        }
    }

    /** @throws KafkaException if it is missing and cannot be made, or would lose checkpoints */
    public void require() {
        AdminCalls admin = target.writingAdmin();
        TopicInfo topic = admin.describe(List.of(name)).found().get(name);
        if (topic == null) {
            create(admin);
            topic = admin.describeNew(name);
        }
        TopicSettings settings =
                admin.settings(List.of(name)).unlessRefused(name).orElse(null);
        String policy = settings == null ? null : settings.values().get(TopicConfig.CLEANUP_POLICY_CONFIG);
        // With no settings of its own, a broker has made it again for the producer after it was deleted.
        if (settings != null
                && policy != null
                && !policy.equals(TopicConfig.CLEANUP_POLICY_COMPACT)
                && (settings.customized() || replacements() == 0 || admin.alter(name, COMPACTED) != null)) {
            throw new KafkaException("the topic " + name + " has cleanup.policy=" + policy
                    + ", which would delete checkpoints; set it to compact");
        }
        inUse = topic;
    }

    private void create(AdminCalls admin) {
        KafkaException refused = target.createsTopics()
                ? create(admin, WITH_SHORT_SEGMENTS)
                : new KafkaException("topics are not created on this cluster");
        if (refused instanceof PolicyViolationException || refused instanceof InvalidConfigurationException) {
            // Managed services let only some settings be set.
            refused = create(admin, COMPACTED);
        }
        if (refused != null) {
            throw new KafkaException("exactly-once needs the topic " + name
                    + ", with one partition and cleanup.policy=compact, and could not create it: "
                    + target.describe(refused));
        }
    }

    private @Nullable KafkaException create(AdminCalls admin, Map<String, String> settings) {
        return admin.create(List.of(AdminCalls.newTopic(name, 1, settings))).get(name);
    }
}
