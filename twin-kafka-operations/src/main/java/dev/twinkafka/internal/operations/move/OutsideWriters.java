package dev.twinkafka.internal.operations.move;

import static java.util.Objects.requireNonNull;

import dev.twinkafka.internal.cluster.Cluster;
import dev.twinkafka.internal.log.OffsetRanges;
import dev.twinkafka.internal.log.OffsetRanges.Range;
import dev.twinkafka.internal.log.PartitionReader;
import dev.twinkafka.internal.provenance.Provenance;
import dev.twinkafka.internal.provenance.TopicLocation;
import dev.twinkafka.internal.switchover.protocol.Sample;
import dev.twinkafka.internal.topic.RestoredHeaders;
import java.util.LinkedHashMap;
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
            Map<TopicPartition, Range> stretches = new LinkedHashMap<>();
            for (TopicPartition partition : partitions) {
                Range sampled = requireNonNull(samples.get(partition)).stretch();
                stretches.put(
                        partition,
                        new Range(sampled.from(), Math.min(sampled.to(), requireNonNull(ends.get(partition)))));
            }
            try (PartitionReader reader =
                    RestoredHeaders.reader(source, "twin-kafka-writers-" + Uuid.randomUuid(), route)) {
                reader.expect(stretches);
                stretches.forEach((partition, stretch) -> {
                    OffsetRanges others = OffsetRanges.of(
                            requireNonNull(samples.get(partition)).others());
                    TopicLocation place = TopicLocation.of(source, partition.topic());
                    if (!found.contains(partition.topic())
                            && reader.cursor(partition, stretch.from(), stretch.to()).stream()
                                    .anyMatch(record -> others.contains(record.offset())
                                            && Provenance.ofCopyAt(place, record) == null)) {
                        found.add(partition.topic());
                    }
                });
            }
        });
        return found;
    }
}
