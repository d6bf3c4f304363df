package dev.twinkafka.internal.provenance;

import dev.twinkafka.internal.cluster.Cluster;
import dev.twinkafka.internal.cluster.admin.TopicInfo;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/** A source topic and its target, each as it is now. */
public record TopicPair(
        TopicInfo source, TopicLocation sourceLocation, TopicInfo target, TopicLocation targetLocation) {

    public static TopicPair of(Cluster from, TopicInfo source, Cluster to, TopicInfo target) {
        return new TopicPair(
                source, TopicLocation.of(from, source.name()), target, TopicLocation.of(to, target.name()));
    }

    public TopicPair reversed() {
        return new TopicPair(target, targetLocation, source, sourceLocation);
    }

    /** The provenance of a record on the target, if it is an intact copy from the source. */
    public @Nullable Provenance copyOf(ConsumerRecord<byte[], byte[]> record) {
        Provenance provenance = Provenance.ofCopyAt(targetLocation, record);
        return provenance != null && provenance.cameFrom(sourceLocation, source) ? provenance : null;
    }
}
