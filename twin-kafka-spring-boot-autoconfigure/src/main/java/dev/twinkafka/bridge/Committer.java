package dev.twinkafka.bridge;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.twinkafka.mirror.OffsetNote;
import dev.twinkafka.mirror.Problem;
import dev.twinkafka.mirror.SourceTopic;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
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

    private final RouteContext context;

    private final Consumer<byte[], byte[]> consumer;

    private long committedAt = System.nanoTime();

    private long refreshedAt = committedAt;

    private int pairingsRevision;

    private boolean inFlight;

    private @Nullable Long failingSince;

    private volatile @Nullable Problem problem;

    Committer(RouteContext context, Consumer<byte[], byte[]> consumer) {
        this.context = context;
        this.consumer = consumer;
    }

    void commitIfDue(Collection<Lane> lanes, long now) {
        if (inFlight
                || now - committedAt < context.route().pace().commitInterval().toNanos()) {
            return;
        }
        committedAt = now;
        int revision = context.targets().pairings().revision();
        boolean all = revision != pairingsRevision || now - refreshedAt > REFRESH_NANOS;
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
                pairingsRevision = revision;
                refreshedAt = now;
            }
        });
    }

    /** @throws KafkaException if the group does not take the offsets, as when this member has been replaced */
    void commitNow(List<Lane> lanes, Map<TopicPartition, OffsetAndMetadata> others) {
        Map<TopicPartition, OffsetAndMetadata> offsets = new HashMap<>(others);
        offsets.putAll(offsetsOf(lanes));
        if (!offsets.isEmpty()) {
            consumer.commitSync(offsets, TIMEOUT);
            committed(lanes, offsets);
        }
    }

    boolean awaitsAnswer() {
        return inFlight;
    }

    @Nullable
    Problem problem() {
        return problem;
    }

    String note(SourceTopic topic, @Nullable Long era) {
        return new OffsetNote(topic.id(), era, context.targets().pairings().of(topic)).format();
    }

    private Map<TopicPartition, OffsetAndMetadata> offsetsOf(List<Lane> lanes) {
        Map<TopicPartition, OffsetAndMetadata> offsets = new HashMap<>();
        lanes.forEach(lane ->
                offsets.put(lane.partition, new OffsetAndMetadata(lane.settled(), note(lane.topic(), lane.era))));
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
