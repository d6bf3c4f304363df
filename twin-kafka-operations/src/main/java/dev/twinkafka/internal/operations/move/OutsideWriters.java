package dev.twinkafka.internal.operations.move;

import static java.util.Objects.requireNonNull;

import dev.twinkafka.internal.cluster.Cluster;
import dev.twinkafka.internal.log.PartitionReader;
import dev.twinkafka.internal.place.OffsetRanges;
import dev.twinkafka.internal.provenance.Provenance;
import dev.twinkafka.internal.provenance.TopicLocation;
import dev.twinkafka.internal.switchover.protocol.Sample;
import dev.twinkafka.internal.topic.RestoredHeaders;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;

/** Finds the topics in whose samples lies a record that neither the instances nor a route wrote. */
final class OutsideWriters {

    private OutsideWriters() {}

    static Set<String> in(Cluster source, Coverage coverage, Map<TopicPartition, Sample> samples) {
        Set<String> found = new TreeSet<>();
        coverage.routes().forEach((route, topics) -> {
            List<TopicPartition> partitions = topics.stream()
                    .flatMap(topic -> topic.partitions(List.of()).stream())
                    .filter(partition -> samples.containsKey(partition)
                            && !requireNonNull(samples.get(partition)).others().isEmpty())
                    .toList();
            Map<TopicPartition, Long> ends =
                    source.readingAdmin().stableEnds(partitions).all();
            try (PartitionReader reader =
                    RestoredHeaders.reader(source, "twin-kafka-writers-" + Uuid.randomUuid(), route)) {
                for (TopicPartition partition : partitions) {
                    Sample sample = requireNonNull(samples.get(partition));
                    OffsetRanges others = OffsetRanges.of(sample.others());
                    TopicLocation place = TopicLocation.of(source, partition.topic());
                    if (!found.contains(partition.topic())
                            && reader
                                    .cursor(
                                            partition,
                                            sample.stretch().from(),
                                            Math.min(sample.stretch().to(), requireNonNull(ends.get(partition))))
                                    .stream()
                                    .anyMatch(record -> others.contains(record.offset())
                                            && Provenance.ofCopyAt(place, record) == null)) {
                        found.add(partition.topic());
                    }
                }
            }
        });
        return found;
    }
}
