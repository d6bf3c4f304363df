package dev.twinkafka.internal.history;

import dev.twinkafka.internal.checkpoint.LastCopy;
import dev.twinkafka.internal.checkpoint.OffsetNote;
import dev.twinkafka.internal.checkpoint.TargetCluster;
import dev.twinkafka.internal.cluster.Cluster;
import dev.twinkafka.internal.cluster.admin.GroupCalls;
import dev.twinkafka.internal.cluster.admin.TopicInfo;
import dev.twinkafka.internal.log.OffsetRanges.Range;
import dev.twinkafka.internal.log.PartitionReader;
import dev.twinkafka.internal.provenance.Provenance;
import dev.twinkafka.internal.provenance.TopicLocation;
import dev.twinkafka.internal.route.Route;
import dev.twinkafka.internal.support.KafkaErrors;
import dev.twinkafka.internal.topic.LoopGuard;
import dev.twinkafka.internal.topic.RestoredHeaders;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.jspecify.annotations.Nullable;

/**
 * Lets a new route back pass what the route the other way has copied, without reading it. That route's offset notes say
 * which stretches hold only its copies; what lies between them is read.
 */
public final class ReturningCopies implements AutoCloseable {

    /** Reading this much between two stretches is left to the route itself, which shows its progress. */
    private static final long MAX_GAP = 200_000;

    private record Written(String originalTopic, LastCopy copy) {}

    private final Route route;
    private final Cluster source;
    private final Cluster target;
    private final PartitionReader reader;
    private @Nullable Map<TopicPartition, List<Written>> written;

    public ReturningCopies(Route route, Cluster source, Cluster target) {
        this.route = route;
        this.source = source;
        this.target = target;
        this.reader = RestoredHeaders.reader(source, "twin-kafka-returning-" + Uuid.randomUuid(), route);
    }

    /** The offset up to which all records from a position on would loop. */
    public long pass(TopicInfo topic, TopicPartition partition, long position) {
        return KafkaErrors.recovering(() -> passRuns(topic, partition, position), error -> {
            // It is only a shortcut: the route reads the records instead, and reports the error if it lasts.
            written = Map.of();
            return position;
        });
    }

    private long passRuns(TopicInfo topic, TopicPartition partition, long position) {
        if (written == null) {
            written = writtenFromTarget();
        }
        String targetTopic = route.fixedTarget(topic.name(), source.alias());
        List<Range> runs = written.getOrDefault(partition, List.of()).stream()
                .filter(each -> each.copy().isIn(topic)
                        && HistoryLines.wouldReturn(route, true, each.originalTopic(), targetTopic))
                .flatMap(each -> each.copy().runs().stream())
                .filter(run -> run.to() > position)
                .sorted(Comparator.comparingLong(Range::from))
                .toList();
        long at = position;
        long end = runs.isEmpty() ? 0 : source.readingAdmin().stableEnd(partition);
        Predicate<ConsumerRecord<byte[], byte[]>> loops = record -> loops(record, targetTopic);
        for (Range run : runs) {
            // The last record shows that the log was not cut back and written again.
            if (run.to() > end
                    || run.from() - at > MAX_GAP
                    || !reader.cursor(partition, at, run.from()).stream().allMatch(loops)
                    || reader.cursor(partition, run.to() - 1, run.to()).stream().noneMatch(loops)) {
                break;
            }
            at = Math.max(at, run.to());
        }
        return at;
    }

    private boolean loops(ConsumerRecord<byte[], byte[]> record, @Nullable String targetTopic) {

        LoopGuard guard = new LoopGuard(route, record.topic(), source, target);
        Provenance history = guard.history(record);
        return guard.wouldLoopToCluster(history)
                || (targetTopic != null && guard.wouldLoopTo(history, TopicLocation.of(target, targetTopic)));
    }

    /** What cannot be learned here is only read instead. */
    private Map<TopicPartition, List<Written>> writtenFromTarget() {
        GroupCalls groups = target.readingAdmin().groups();
        Map<TopicPartition, List<Written>> found = new HashMap<>();
        groups.committed(groups.list().ids())
                .found()
                .values()
                .forEach(offsets -> offsets.forEach((partition, offset) -> {
                    OffsetNote note = OffsetNote.parse(offset.metadata());
                    LastCopy copy = note.lastCopy();
                    if (copy != null
                            && note.target() != null
                            && TargetCluster.mayAdopt(TargetCluster.of(source), note)) {
                        found.computeIfAbsent(copy.partition(), key -> new ArrayList<>())
                                .add(new Written(partition.topic(), copy));
                    }
                }));
        return found;
    }

    @Override
    public void close() {
        reader.close();
    }
}
