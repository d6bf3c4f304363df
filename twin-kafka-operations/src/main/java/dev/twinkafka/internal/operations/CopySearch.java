package dev.twinkafka.internal.operations;

import static java.util.Objects.requireNonNull;

import dev.twinkafka.internal.checkpoint.OffsetNote;
import dev.twinkafka.internal.cluster.admin.AdminCalls;
import dev.twinkafka.internal.cluster.admin.TopicInfo;
import dev.twinkafka.internal.history.Alignment;
import dev.twinkafka.internal.history.HistoryLine;
import dev.twinkafka.internal.history.HistoryLines;
import dev.twinkafka.internal.history.Log;
import dev.twinkafka.internal.log.PartitionReader;
import dev.twinkafka.internal.provenance.Provenance;
import dev.twinkafka.internal.provenance.TopicPair;
import dev.twinkafka.internal.route.Action;
import dev.twinkafka.internal.topic.TargetTopics;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** Looks on the target for the copy of one source record. */
record CopySearch(
        RouteClusters both, TopicInfo topic, RecordName name, PartitionReader originals, PartitionReader copies) {

    Translation run() {
        TopicPartition partition = name.topicPartition();
        AdminCalls admin = both.source().readingAdmin();
        long end = admin.ends(List.of(partition)).get(partition).offset();
        if (name.offset() > end) {
            return none(partition + " ends at offset " + end + ".");
        }
        long stableEnd = admin.stableEnds(List.of(partition)).get(partition);
        boolean expired = name.offset() < admin.beginnings(List.of(partition)).get(partition);
        ConsumerRecord<byte[], byte[]> original = expired
                ? null
                : originals.cursor(partition, name.offset(), stableEnd).next();
        OffsetAndMetadata copied =
                admin.groups().committed(both.route().source().group()).get(partition);
        TargetTopics targets = both.targets();
        for (TopicInfo target : both.target()
                .readingAdmin()
                .describe(targets.knownTargetsOf(topic))
                .all()
                .values()) {
            TopicPair pair = TopicPair.of(both.source(), topic, both.target(), target);
            OffsetNote.Pairing pairing = targets.pairings().of(topic).get(target.name());
            boolean inPlace = both.route()
                    .keepsRecordsInPlace(
                            pairing == null
                                    ? target.partitionCount() == topic.partitionCount()
                                    : pairing.samePartitions());
            Map<TopicPartition, Long> ends = both.target()
                    .readingAdmin()
                    .stableEnds(target.partitions(inPlace ? List.of(name.partition()) : List.of()))
                    .all();
            if (original == null && !expired) {
                if (inPlace
                        && !ends.isEmpty()
                        && stableEnd == end
                        && (copied == null ? end == 0 : copied.offset() >= end)) {
                    TopicPartition copy = ends.keySet().iterator().next();
                    return found(
                            copy, requireNonNull(ends.get(copy)), "That is the end of the partition on both clusters.");
                }
                continue;
            }
            Translation found = original == null ? null : inHistory(pair, original);
            found = found != null ? found : search(pair, ends, original);
            if (found != null) {
                return found;
            }
        }
        return none(
                copied == null || copied.offset() <= name.offset()
                        ? "The route has not copied that far."
                        : "It has no copy: it was left out, came before the route's start, or is gone from the target.");
    }

    private @Nullable Translation inHistory(TopicPair pair, ConsumerRecord<byte[], byte[]> original) {
        HistoryLine line = HistoryLines.read(both.onTarget())
                .between(pair, name.partition())
                .orElse(null);
        if (line == null || original.offset() >= line.sourceEnd()) {
            return null;
        }
        Alignment.Position position = new Alignment(true)
                .translate(
                        Log.of(both.source(), originals, name.topicPartition(), line.sourceEnd()),
                        Log.of(both.target(), copies, line.target(), line.targetEnd()),
                        original.offset());
        return switch (position.proof()) {
            case EXACT, REREADS -> found(line.target(), position.offset(), noteFor(original));
            case BY_TIME ->
                found(
                        line.target(),
                        position.offset(),
                        "MirrorMaker's copies do not match the source there, so this is an offset at or before the copy.");
            case LACKING -> none("MirrorMaker's history on the target lacks this record or a later one.");
        };
    }

    private @Nullable Translation search(
            TopicPair pair, Map<TopicPartition, Long> ends, @Nullable ConsumerRecord<byte[], byte[]> original) {
        long wanted = original == null ? name.offset() : original.offset();
        for (Map.Entry<TopicPartition, Long> end : ends.entrySet()) {
            // Only a handler gives a copy another timestamp.
            long from =
                    original == null || both.route().rules().actions().stream().anyMatch(Action::mayBlock)
                            ? 0
                            : both.target().readingAdmin().offsetAt(end.getKey(), original.timestamp(), end.getValue());
            Optional<ConsumerRecord<byte[], byte[]>> copy = copies.cursor(end.getKey(), from, end.getValue()).stream()
                    .filter(record -> {
                        Provenance provenance = pair.copyOf(record);
                        return provenance != null
                                && provenance.partition() == name.partition()
                                && provenance.offset() == wanted;
                    })
                    .findFirst();
            if (copy.isPresent()) {
                return found(end.getKey(), copy.get().offset(), original == null ? null : noteFor(original));
            }
        }
        return null;
    }

    private @Nullable String noteFor(ConsumerRecord<byte[], byte[]> original) {
        return original.offset() == name.offset()
                ? null
                : "There is no record at that offset, so this is the copy of the next, " + RecordName.of(original)
                        + ".";
    }

    private Translation found(TopicPartition partition, long offset, @Nullable String note) {
        return new Translation(
                both.route().id(),
                name.toString(),
                partition + "@" + offset,
                partition.topic(),
                partition.partition(),
                offset,
                note == null,
                note);
    }

    private Translation none(String why) {
        return new Translation(both.route().id(), name.toString(), null, null, null, null, false, why);
    }
}
