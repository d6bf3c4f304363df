package dev.twinkafka.internal.operations.move;

import static java.util.Objects.requireNonNull;

import dev.twinkafka.internal.cluster.Cluster;
import dev.twinkafka.internal.cluster.admin.AdminCalls;
import dev.twinkafka.internal.cluster.admin.TopicInfo;
import dev.twinkafka.internal.place.Arrival;
import dev.twinkafka.internal.support.Printable;
import dev.twinkafka.internal.switchover.protocol.Uses;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.MemberDescription;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;

/** Before a forced move, gives running groups an offset where they have none, since {@code auto.offset.reset} could skip records. */
final class UnsyncedPartitions {

    private UnsyncedPartitions() {}

    /**
     * Returns what is to be said of them.
     *
     * @throws org.apache.kafka.common.KafkaException if the offsets cannot be read or written
     */
    static List<String> place(Cluster survivor, Uses uses, Arrival arrival, boolean dryRun) {
        AdminCalls admin = survivor.readingAdmin();
        Map<String, TopicInfo> topics = admin.describe(uses.read()).found();
        Map<String, Map<TopicPartition, OffsetAndMetadata>> committed =
                admin.groups().committed(uses.groups().keySet()).all();
        Map<String, Collection<MemberDescription>> members =
                admin.groups().members(uses.groups().keySet()).all();
        List<String> warnings = new ArrayList<>();
        uses.groups().forEach((id, group) -> {
            List<TopicPartition> unsynced = group.topics().stream()
                    .flatMap(name -> Stream.ofNullable(topics.get(name)))
                    .flatMap(topic -> topic.partitions(List.of()).stream())
                    .filter(partition -> !requireNonNull(committed.get(id)).containsKey(partition))
                    .toList();
            if (!group.running()
                    || unsynced.isEmpty()
                    || !requireNonNull(members.get(id)).isEmpty()) {
                return;
            }

            Map<TopicPartition, OffsetAndMetadata> offsets = new HashMap<>();
            admin.beginnings(unsynced).all().forEach((partition, beginning) -> {
                long left = arrival.leftAt(
                                survivor, requireNonNull(topics.get(partition.topic())), partition.partition(), id)
                        .orElse(0L);
                offsets.put(partition, new OffsetAndMetadata(Math.max(beginning, left)));
            });
            warnings.add("The group " + Printable.quoted(id) + " has no synced position in "
                    + Printable.list(
                            unsynced.stream().map(TopicPartition::toString).toList(), ", ", 10)
                    + ". It reads them from where it last stood on this cluster, or else from the beginning.");
            if (!dryRun) {
                AdminCalls.get(admin.groups().commit(id, offsets));
            }
        });
        return warnings;
    }
}
