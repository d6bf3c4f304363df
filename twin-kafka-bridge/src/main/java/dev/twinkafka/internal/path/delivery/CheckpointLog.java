package dev.twinkafka.internal.path.delivery;

import dev.twinkafka.internal.checkpoint.CheckpointFormat;
import dev.twinkafka.internal.checkpoint.CheckpointTopic;
import dev.twinkafka.internal.cluster.Cluster;
import dev.twinkafka.internal.cluster.ClusterPair;
import dev.twinkafka.internal.cluster.admin.AdminCalls;
import dev.twinkafka.internal.log.PartitionReader;
import dev.twinkafka.internal.route.Route;
import dev.twinkafka.internal.support.Lazy;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Future;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.TopicPartition;

/**
 * The compacted topic on the target that holds a route's positions, and decides who may write them.
 *
 * <p>A producer writes a claim before anything else for a partition. A new owner writes its own claim,
 * has the broker fence every producer with an earlier one, and only then reads the position. So of any
 * two owners the later has stopped the earlier for good before it looks at where to begin.
 */
public final class CheckpointLog {

    private final Route route;
    private final Cluster target;
    private final CheckpointTopic topic;
    private final String clientId;
    private final Supplier<CheckpointFormat> format;

    public CheckpointLog(Route route, ClusterPair clusters, CheckpointTopic topic, String clientId) {
        this.route = route;
        this.target = clusters.target();
        this.topic = topic;
        this.clientId = clientId + "-checkpoints";
        this.format = new Lazy<>(() ->
                new CheckpointFormat(topic.name(), clusters.source().identity().orElseThrow()));
    }

    CheckpointTopic topic() {
        return topic;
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
        target.writingAdmin()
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

    private void read(
            IsolationLevel isolation, long end, java.util.function.Consumer<ConsumerRecord<byte[], byte[]>> each) {
        try (PartitionReader reader = new PartitionReader(target, clientId, isolation, route.limits())) {
            PartitionReader.Cursor cursor = reader.cursor(new TopicPartition(topic.name(), 0), 0, end);
            for (ConsumerRecord<byte[], byte[]> record = cursor.next(); record != null; record = cursor.next()) {
                each.accept(record);
            }
        }
    }
}
