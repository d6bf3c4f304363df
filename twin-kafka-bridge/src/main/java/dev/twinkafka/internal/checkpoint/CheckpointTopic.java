package dev.twinkafka.internal.checkpoint;

import dev.twinkafka.internal.cluster.Cluster;
import dev.twinkafka.internal.cluster.admin.AdminCalls;
import dev.twinkafka.internal.cluster.admin.TopicInfo;
import dev.twinkafka.internal.log.CompactedTopic;
import dev.twinkafka.internal.route.TopicNames;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.kafka.common.KafkaException;
import org.jspecify.annotations.Nullable;

/** Keeps the topic that holds an exactly-once route's checkpoints in existence, and compacted. Any thread may use it. */
public final class CheckpointTopic {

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
        inUse = new CompactedTopic(target, name).require("exactly-once", replacements() > 0);
    }
}
