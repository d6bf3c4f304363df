package dev.twinkafka.internal.sync.group;

import dev.twinkafka.internal.checkpoint.LastCopy;
import dev.twinkafka.internal.checkpoint.OffsetNote;
import dev.twinkafka.internal.checkpoint.TargetCluster;
import dev.twinkafka.internal.cluster.Cluster;
import dev.twinkafka.internal.cluster.admin.GroupCalls;
import dev.twinkafka.internal.log.OffsetRanges.Range;
import dev.twinkafka.internal.log.PartitionReader;
import dev.twinkafka.internal.provenance.Provenance;
import dev.twinkafka.internal.provenance.TopicPair;
import dev.twinkafka.internal.support.BoundedCache;
import dev.twinkafka.internal.topic.Repartitions;
import java.time.Duration;
import java.util.Collection;
import java.util.Comparator;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;

/**
 * Tells which of the target's own records a Kafka Streams application has processed on the source, where their copies are
 * purged. Those are the ones that a route back has brought, and that have no copy ahead of the application.
 */
final class PurgedCopies {

    private static final Range NONE = new Range(0, 0);

    private final Cluster source;
    private final Cluster target;
    private final PartitionReader sourceReader;
    /** The offsets of every group on the target, asked once for all partitions. An older answer only proves less. */
    private final BoundedCache<Cluster, Collection<Map<TopicPartition, OffsetAndMetadata>>> groups =
            new BoundedCache<>(1, Duration.ofSeconds(1));

    PurgedCopies(Cluster source, Cluster target, PartitionReader sourceReader) {
        this.source = source;
        this.target = target;
        this.sourceReader = sourceReader;
    }

    /** The target offsets among which the group has processed every record that was first written there. */
    Range processed(String group, TopicPair pair, int number, long commit) {
        TopicPartition partition = new TopicPartition(pair.source().name(), number);
        if (!Repartitions.isOf(group, partition.topic())) {
            return NONE;
        }
        return groups.get(target, this::offsetsOfAll).stream()
                .flatMap(offsets -> Stream.ofNullable(
                        offsets.get(new TopicPartition(pair.target().name(), number))))
                .map(back -> processed(pair, partition, commit, back))
                .max(Comparator.comparingLong(Range::to))
                .orElse(NONE);
    }

    private Collection<Map<TopicPartition, OffsetAndMetadata>> offsetsOfAll() {
        GroupCalls calls = target.readingAdmin().groups();
        return calls.committed(calls.list().ids()).found().values();
    }

    /** @param back an offset on the target, which proves something only if it is that of a route to this partition */
    private Range processed(TopicPair pair, TopicPartition partition, long commit, OffsetAndMetadata back) {
        OffsetNote note = OffsetNote.parse(back.metadata());
        LastCopy last = note.lastCopy();
        if (last == null
                || last.lost() > 0
                || !last.isIn(pair.source())
                || !last.partition().equals(partition)
                || note.predates(pair.target())
                || note.state().gap() != null
                || !TargetCluster.mayAdopt(TargetCluster.of(source), note)) {
            return NONE;
        }
        Provenance.Log own =
                new Provenance.Log(pair.targetLocation(), pair.target().shortId(), partition.partition());
        long below = sourceReader.cursor(partition, commit, last.end()).stream()
                .flatMap(record -> Stream.ofNullable(Provenance.ofCopyAt(pair.sourceLocation(), record)))
                .filter(copy -> copy.log().equals(own) && !copy.replayed())
                .findFirst()
                .map(copy -> Math.min(copy.offset(), back.offset()))
                .orElse(back.offset());
        // After the reading, which passes over whatever was deleted meanwhile.
        long beginning = source.readingAdmin().beginning(partition);
        return beginning > 0 && Repartitions.isPurged(source.readingAdmin(), partition, beginning)
                ? new Range(Math.min(below, Math.max(0, note.state().from())), below)
                : NONE;
    }
}
