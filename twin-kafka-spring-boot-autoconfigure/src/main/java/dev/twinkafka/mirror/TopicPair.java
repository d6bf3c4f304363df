package dev.twinkafka.mirror;

import dev.twinkafka.cluster.Cluster;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/** A source topic and its target, each as it is now. */
record TopicPair(SourceTopic source, Place sourcePlace, SourceTopic target, Place targetPlace) {

    static TopicPair of(Cluster from, SourceTopic source, Cluster to, SourceTopic target) {
        return new TopicPair(
                source,
                Place.of(from.identity().orElseThrow(), source.name()),
                target,
                Place.of(to.identity().orElseThrow(), target.name()));
    }

    TopicPair reversed() {
        return new TopicPair(target, targetPlace, source, sourcePlace);
    }

    /** The provenance of a record on the target, if it is an intact copy from the source. */
    @Nullable
    Provenance copyOf(ConsumerRecord<byte[], byte[]> record) {
        Provenance provenance = Provenance.of(record);
        return provenance != null && provenance.cameFrom(sourcePlace, source) && provenance.isCopyAt(targetPlace)
                ? provenance
                : null;
    }
}
