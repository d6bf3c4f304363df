package dev.twinkafka.bridge;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.twinkafka.cluster.OtherClusterException;
import dev.twinkafka.mirror.LastCopy;
import dev.twinkafka.mirror.OffsetNote;
import dev.twinkafka.mirror.Pairings;
import dev.twinkafka.mirror.Problem;
import dev.twinkafka.mirror.SourceTopic;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.RebalanceInProgressException;
import org.jspecify.annotations.Nullable;

/** Commits lanes' settled offsets to the source group, and nothing else. */
final class Committer {

    static final Duration TIMEOUT = Duration.ofSeconds(5);

    /** Offsets of a quiet partition are committed again now and then, so that they do not expire. */
    private static final long REFRESH_NANOS = TimeUnit.MINUTES.toNanos(10);

    private record Revision(int pairings, boolean targetKnown) {}

    private final RouteContext context;

    private final Consumer<byte[], byte[]> consumer;

    private long committedAt = System.nanoTime();

    private long refreshedAt = committedAt;

    private final Feed feed;

    /** What the notes were made from when all were last committed. */
    private Revision noted = new Revision(0, false);

    private boolean inFlight;

    private @Nullable Long failingSince;

    private volatile @Nullable Problem problem;

    Committer(RouteContext context, Feed feed, Consumer<byte[], byte[]> consumer) {
        this.feed = feed;
        this.context = context;
        this.consumer = consumer;
    }

    void commitIfDue(Collection<Lane> lanes, long now) {
        if (inFlight
                || now - committedAt < context.route().pace().commitInterval().toNanos()) {
            return;
        }
        committedAt = now;
        Revision revision = revision();
        boolean all = !revision.equals(noted) || now - refreshedAt > REFRESH_NANOS;
        List<Lane> due = lanes.stream()
                .filter(lane -> lane.positioned() && (all || lane.settled() != lane.committed))
                .toList();
        if (due.isEmpty()) {
            recover();
            return;
        }
        Map<TopicPartition, OffsetAndMetadata> offsets = offsetsOf(due);
        inFlight = true;
        consumer.commitAsync(offsets, (ignored, error) -> {
            inFlight = false;
            if (error != null) {
                failed(error);
                return;
            }
            committed(due, offsets);
            if (all) {
                noted = revision;
                refreshedAt = now;
            }
        });
    }

    /** @throws KafkaException if the group does not take the offsets, as when this member has been replaced */
    void commitNow(List<Lane> lanes, Map<TopicPartition, OffsetAndMetadata> others) {
        Map<TopicPartition, OffsetAndMetadata> offsets = new HashMap<>(others);
        offsets.putAll(offsetsOf(lanes));
        OtherClusterException replaced = context.source().replacement();
        if (replaced != null && !offsets.isEmpty()) {
            throw replaced;
        }
        if (!offsets.isEmpty()) {
            consumer.commitSync(offsets, TIMEOUT);
            committed(lanes, offsets);
        }
    }

    /** Whether a lane's offset or note differs from what the group has. */
    boolean isBehind(Lane lane) {
        return lane.positioned()
                && (lane.committed != lane.settled() || !revision().equals(noted));
    }

    private Revision revision() {
        return new Revision(
                context.targets().pairings().revision(), context.watch().targetCluster() != null);
    }

    boolean awaitsAnswer() {
        return inFlight;
    }

    @Nullable
    Problem problem() {
        return problem;
    }

    String note(TopicPartition partition, SourceTopic topic, @Nullable Long era, @Nullable LastCopy lastCopy) {
        Pairings pairings = context.targets().pairings();
        Set<Integer> carried = partition.partition() == GroupSyncJob.firstPartition(context.route())
                ? pairings.carried(topic)
                : Set.of();
        return feed.noteFor(
                        partition,
                        new OffsetNote(
                                topic.id(),
                                era,
                                pairings.of(topic),
                                context.watch().targetCluster(),
                                lastCopy,
                                null,
                                carried))
                .format();
    }

    private Map<TopicPartition, OffsetAndMetadata> offsetsOf(List<Lane> lanes) {
        Map<TopicPartition, OffsetAndMetadata> offsets = new HashMap<>();
        lanes.forEach(lane -> offsets.put(
                lane.partition,
                lane.positionAt(lane.settled())
                        .withNote(note(lane.partition, lane.topic(), lane.era, lane.targetLoss.toStore()))));
        return offsets;
    }

    private void committed(List<Lane> lanes, Map<TopicPartition, OffsetAndMetadata> offsets) {
        lanes.forEach(lane ->
                lane.committed = requireNonNull(offsets.get(lane.partition)).offset());
        context.metrics().committed();
        recover();
    }

    private void recover() {
        failingSince = null;
        problem = null;
    }

    /** A commit fails in every rebalance, and the next one makes up for it; only a run of failures is news. */
    private void failed(Exception error) {
        long now = System.nanoTime();
        failingSince = requireNonNullElse(failingSince, now);
        if (now - failingSince > TIMEOUT.toNanos() && !(error instanceof RebalanceInProgressException)) {
            problem = context.outage(context.source(), error);
        }
    }
}
