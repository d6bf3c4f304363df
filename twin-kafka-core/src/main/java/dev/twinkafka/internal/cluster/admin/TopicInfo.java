package dev.twinkafka.internal.cluster.admin;

import static java.util.Objects.requireNonNullElse;

import java.util.List;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;

/** One incarnation of a topic: deleting it and making it again gives another id. */
public record TopicInfo(String name, Uuid id, int partitionCount) {

    static TopicInfo of(TopicDescription description) {
        return new TopicInfo(
                description.name(),
                requireNonNullElse(description.topicId(), Uuid.ZERO_UUID),
                description.partitions().size());
    }

    /** All its partitions, or those of the pinned ones that exist. */
    public List<TopicPartition> partitions(List<Integer> pinned) {
        return IntStream.range(0, partitionCount)
                .filter(partition -> pinned.isEmpty() || pinned.contains(partition))
                .mapToObj(partition -> new TopicPartition(name, partition))
                .toList();
    }

    /** Brokers before Kafka 2.8 give topics none. */
    public boolean hasId() {
        return !id.equals(Uuid.ZERO_UUID);
    }

    /** Whether a stored id is of an earlier topic of this name. A broker that has no ids never says so. */
    public boolean replaces(Uuid earlier) {
        return !id.equals(earlier) && !id.equals(Uuid.ZERO_UUID) && !earlier.equals(Uuid.ZERO_UUID);
    }

    /** What stored formats keep of the id; 0 where the broker has none. */
    public long shortId() {
        return id.getMostSignificantBits() ^ id.getLeastSignificantBits();
    }
}
