package dev.twinkafka.internal.path.delivery;

import dev.twinkafka.internal.checkpoint.CheckpointFormat;
import dev.twinkafka.internal.cluster.ClusterPair;
import dev.twinkafka.internal.cluster.admin.AdminCalls;
import dev.twinkafka.internal.cluster.admin.TopicInfo;
import dev.twinkafka.internal.log.CompactedLog;
import dev.twinkafka.internal.route.Route;
import dev.twinkafka.internal.route.TopicNames;
import dev.twinkafka.internal.support.Lazy;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * The compacted topic on the target that holds a route's positions, and decides who may write them.
 *
 * <p>A producer writes a claim before anything else for a partition. A new owner writes its own claim,
 * has the broker fence every producer with an earlier one, and only then reads the position. So of any
 * two owners the later has stopped the earlier for good before it looks at where to begin.
 */
public final class CheckpointLog {

    private final Route route;
    private final CompactedLog log;
    private final Supplier<CheckpointFormat> format;
    private final AtomicInteger replacements = new AtomicInteger();
    /** Null unless a producer may be using it. */
    private volatile @Nullable TopicInfo inUse;

    /** All of a route's workers share one, and any thread may use it. */
    public CheckpointLog(Route route, ClusterPair clusters) {
        this.route = route;
        this.log = new CompactedLog(
                clusters.target(),
                TopicNames.CHECKPOINT_PREFIX
                        + CheckpointFormat.nameFor(route.source().group()),
                route.clientId() + "-checkpoints");
        this.format = new Lazy<>(() ->
                new CheckpointFormat(log.name(), clusters.source().identity().orElseThrow()));
    }

    /** @throws KafkaException if the topic is missing and cannot be made, or would lose checkpoints */
    void require() {
        inUse = log.require("exactly-once", replacements() > 0);
    }

    /** Notices that the topic was deleted. It asks nothing unless the topic is in use. */
    public void look() {
        TopicInfo known = inUse;
        if (known != null && log.wasDeleted(known)) {
            inUse = null;
            replacements.incrementAndGet();
        }
    }

    /** Changes when the topic was deleted under the route, and its claims with it. */
    int replacements() {
        return replacements.get();
    }

    /** The source must have answered. */
    CheckpointFormat format() {
        return format.get();
    }

    /** Makes a producer, which has no open transaction, the only one that can write for the partitions, and returns their checkpoints. */
    Map<TopicPartition, CheckpointFormat.Checkpoint> takeOver(
            TransactionalProducer owner, Set<TopicPartition> partitions) {
        List<Future<RecordMetadata>> written = partitions.stream()
                .map(partition -> owner.send(format().claim(new CheckpointFormat.Claim(partition, owner.id()))))
                .toList();
        owner.commit();

        // Uncommitted, since a dead owner's open transaction holds back a committed read until it is fenced.
        Set<CheckpointFormat.Claim> earlier = new HashSet<>();
        long ownClaimsEnd = AdminCalls.get(written.get(written.size() - 1)).offset() + 1;
        read(IsolationLevel.READ_UNCOMMITTED, ownClaimsEnd, record -> format().readClaim(record, earlier));
        earlier.removeIf(claim -> !partitions.contains(claim.partition())
                || claim.transactionalId().equals(owner.id()));
        log.cluster()
                .writingAdmin()
                .producers()
                .fence(earlier.stream()
                        .map(CheckpointFormat.Claim::transactionalId)
                        .collect(Collectors.toSet()));

        // These are written after the fencing, so a read that reaches them has seen all that the earlier owners
        // committed.
        earlier.forEach(claim -> owner.send(format().deletion(claim)));
        Future<RecordMetadata> mark = owner.send(
                format().claim(new CheckpointFormat.Claim(partitions.iterator().next(), owner.id())));
        owner.commit();
        Map<TopicPartition, CheckpointFormat.Checkpoint> checkpoints = new HashMap<>();
        read(
                IsolationLevel.READ_COMMITTED,
                AdminCalls.get(mark).offset() + 1,
                record -> format().readPosition(record, checkpoints));
        return checkpoints;
    }

    private void read(IsolationLevel isolation, long end, Consumer<ConsumerRecord<byte[], byte[]>> each) {
        log.read(Map.of(log.partition(), end), isolation, route.limits(), each);
    }
}
