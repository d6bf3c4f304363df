package dev.twinkafka.internal.operations;

import dev.twinkafka.internal.cluster.Clusters;
import dev.twinkafka.internal.cluster.admin.TopicInfo;
import dev.twinkafka.internal.log.PartitionReader;
import dev.twinkafka.internal.route.Route;
import dev.twinkafka.internal.topic.RestoredHeaders;
import org.apache.kafka.common.KafkaException;
import org.jspecify.annotations.Nullable;

/**
 * Where a source offset lies on the target.
 *
 * @param target null if it has no place there
 * @param exact whether that is the copy of the very record
 * @param note why it is not, or why there is none
 */
public record Translation(
        String route,
        String source,
        @Nullable String target,
        @Nullable String targetTopic,
        @Nullable Integer targetPartition,
        @Nullable Long targetOffset,
        boolean exact,
        @Nullable String note) {

    /** @throws KafkaException if a cluster does not answer */
    public static Translation of(Route route, Clusters clusters, RecordName name) {
        if (!route.writesProvenance()) {
            throw new WrongRequestException(
                    "Route " + route.id() + " has loop-prevention off, so its copies do not say where they came from.");
        }
        RouteClusters both = RouteClusters.of(route, clusters);
        TopicInfo topic = name.topicOf(route, both.source());
        try (PartitionReader originals = RestoredHeaders.reader(both.source(), "twin-kafka-translate", route);
                PartitionReader copies = RestoredHeaders.reader(both.target(), "twin-kafka-translate-target", route)) {
            return new CopySearch(both, topic, name, originals, copies).run();
        }
    }

    public Verdict verdict() {
        return Verdict.of(target == null, false);
    }
}
