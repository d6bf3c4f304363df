package dev.twinkafka.internal.path.intake;

import dev.twinkafka.internal.checkpoint.RecordMark;
import dev.twinkafka.internal.cluster.PinnedCluster;
import dev.twinkafka.internal.cluster.admin.AdminCalls;
import dev.twinkafka.internal.cluster.admin.Answers;
import dev.twinkafka.internal.cluster.admin.LogPosition;
import dev.twinkafka.internal.cluster.admin.TopicSettings;
import dev.twinkafka.internal.log.PartitionReader;
import dev.twinkafka.internal.path.buffer.Lane;
import dev.twinkafka.internal.route.Route;
import dev.twinkafka.internal.status.Backoff;
import io.micrometer.core.instrument.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;

/**
 * Notices that a topic with no id, as before Kafka 2.8, was deleted and made again. A consumer can read on from the old
 * topic into the new one with no error, so each lane keeps a {@link RecordMark}, which is read again now and then. A
 * newer record becomes the mark only if it was read before the mark was last seen. So a late check can cost repeats,
 * and never a record. The poll thread owns it.
 */
final class RecreationCheck implements AutoCloseable {

    private static final long WHILE_READING_NANOS = TimeUnit.MILLISECONDS.toNanos(250);

    private static final long WHILE_QUIET_NANOS = TimeUnit.SECONDS.toNanos(15);

    /** With many lanes, a round ends after this long, and the next goes on with those that have waited longest. */
    private static final long ROUND_NANOS = TimeUnit.MILLISECONDS.toNanos(500);

    /** The pause after a round, as a multiple of its length. A few lanes are never kept waiting for long. */
    private static final int PAUSE_FACTOR = 10;

    private final String group;
    private final PinnedCluster source;
    private final Clock clock;
    private final Backoff pause;
    private final PartitionReader reader;
    private final Map<Lane, Long> checkedAt = new WeakHashMap<>();

    /** Each lane's latest record, if that is newer than its last check. */
    private final Map<Lane, RecordMark> latest = new WeakHashMap<>();

    RecreationCheck(Route route, String group, PinnedCluster source, Clock clock) {

        this.group = group;
        this.source = source;
        this.clock = clock;
        this.pause = new Backoff(clock);
        this.reader = new PartitionReader(
                source, "twin-kafka-marks-" + Uuid.randomUuid(), IsolationLevel.READ_UNCOMMITTED, route.limits());
    }

    /** Notes the last of the records that a lane has taken. */
    void read(Lane lane, ConsumerRecord<byte[], byte[]> record) {
        if (lane.topic().hasId()) {
            return;
        }
        if (lane.note().state().mark() == null) {
            lane.note().state(lane.note().state().withMark(RecordMark.of(record)));
        }
        latest.put(lane, RecordMark.of(record));
    }

    /** Forgets what was read from a log that has been cut back. */
    void forget(Lane lane) {
        latest.remove(lane);
    }

    /**
     * The lanes to check now, those that have waited longest first.
     *
     * @param fetched whether records have just come for these
     */
    List<Lane> due(Collection<Lane> lanes, boolean fetched) {
        long now = clock.monotonicTime();
        return lanes.stream()
                .filter(lane ->
                        lane.state() == Lane.State.READING && !lane.topic().hasId())
                .filter(lane -> !checkedAt.containsKey(lane)
                        || (fetched && lane.note().state().mark() == null)
                        || (!pause.waiting()
                                && now - checkedAt.get(lane)
                                        >= (fetched || latest.containsKey(lane)
                                                ? WHILE_READING_NANOS
                                                : WHILE_QUIET_NANOS)))
                .sorted(Comparator.comparingLong(lane -> checkedAt.getOrDefault(lane, now - Long.MAX_VALUE) - now))
                .toList();
    }

    /**
     * Returns those of the lanes whose topic is another now.
     *
     * @throws KafkaException if the source does not answer
     */
    List<Lane> recreated(List<Lane> lanes) {
        long began = clock.monotonicTime();
        List<Lane> recreated = new ArrayList<>();
        try {
            AdminCalls admin = source.readingAdmin();
            // A broker deletes a group's offsets with their topic. That shows it for a lane that has no mark yet.
            Set<TopicPartition> committed = admin.groups().committed(group).keySet();
            List<TopicPartition> partitions =
                    lanes.stream().map(Lane::partition).toList();
            Answers<TopicPartition, LogPosition> ends = admin.ends(partitions);
            for (Lane lane : lanes) {
                if (checkedAt.containsKey(lane) && recreated.isEmpty() && clock.monotonicTime() - began > ROUND_NANOS) {
                    break;
                }
                RecordMark mark = lane.note().state().mark();
                LogPosition end = ends.found().get(lane.partition());
                checkedAt.put(lane, began);
                if (!committed.contains(lane.partition())
                        || (mark != null
                                && end != null
                                && (mark.offset() >= end.offset() || !stands(admin, lane.partition(), mark)))) {
                    recreated.add(lane);
                } else if (mark != null && end != null && latest.containsKey(lane)) {
                    lane.note().state(lane.note().state().withMark(latest.remove(lane)));
                }
            }
            return recreated;
        } catch (KafkaException e) {
            // It may remember the old topic's leader epoch, and wait for a leader that has it.
            reader.close();
            throw e;
        } finally {
            // What a round took beyond its limit, as in a freeze, counts as pause.
            long took = clock.monotonicTime() - began;
            long worked = Math.min(took, ROUND_NANOS);
            pause.waitFor(Duration.ofNanos(
                    Math.min(worked * PAUSE_FACTOR, lanes.size() * WHILE_READING_NANOS) - (took - worked)));
        }
    }

    /** Whether the record is still there, or retention or compaction explains that it is not. */
    private boolean stands(AdminCalls admin, TopicPartition partition, RecordMark mark) {
        ConsumerRecord<byte[], byte[]> record =
                reader.cursor(partition, mark.offset(), mark.offset() + 1).next();
        if (record != null) {
            return RecordMark.of(record).equals(mark);
        }
        return mark.offset() < admin.beginning(partition)
                || admin.settings(List.of(partition.topic()))
                        .unlessRefused(partition.topic())
                        .map(TopicSettings::compacted)
                        .orElse(true);
    }

    @Override
    public void close() {
        reader.close();
    }
}
