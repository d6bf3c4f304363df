package dev.twinkafka.internal.path.intake;

import dev.twinkafka.internal.path.buffer.Lane;
import dev.twinkafka.internal.path.buffer.RecordBuffer;
import dev.twinkafka.internal.route.Route;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * Bounds a worker's memory. A short wait for the target just delays the next poll; only a lane that is slow or stuck is
 * paused, because the fetch that goes out without a busy partition may idle at the broker.
 */
final class Backpressure {

    private static final long SLOW_LANE_BYTES = 512 * 1024;
    private static final long SLOW_NANOS = TimeUnit.MILLISECONDS.toNanos(500);
    private static final long STUCK_NANOS = TimeUnit.SECONDS.toNanos(2);
    private static final long MAX_POLL_GAP_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

    private final Consumer<byte[], byte[]> consumer;
    private final RecordFeed feed;
    private final Throttle throttle;
    private final long maxBytes;
    private final long maxBlockedBytes;
    private @Nullable Long polledAt;

    Backpressure(Consumer<byte[], byte[]> consumer, RecordFeed feed, Throttle throttle, Route.Limits limits) {
        this.consumer = consumer;
        this.feed = feed;
        this.throttle = throttle;
        this.maxBytes = limits.maxBufferBytes();
        this.maxBlockedBytes = limits.maxRecordBytes();
    }

    /** Pauses and resumes partitions, and returns whether to poll now. */
    boolean allowsPoll(Collection<Lane> lanes, boolean mayFetch, long now) {
        // For lanes that keep pace. Reading further ahead is no faster: each collection would copy what waits.
        long maxMovingBytes = maxBytes / 2;
        long held = 0;
        long moving = 0;
        long blocked = 0;
        boolean full = throttle.exhausted(now);
        for (Lane lane : lanes) {
            long bytes = lane.records().bytes();
            held += bytes;
            if (lane.records().problem() != null && lane.records().stillFor(now) > STUCK_NANOS) {
                blocked += bytes;
            }
            if (bytes > 0 && lane.records().age(now) < SLOW_NANOS) {
                moving += bytes;
                full |= bytes > maxMovingBytes / 4;
            }
        }
        // A record that blocks must stay, and may alone be larger than the buffer.
        full |= held - Math.min(blocked, maxBlockedBytes) > maxBytes || moving > maxMovingBytes;
        if (full && polledAt != null && now - polledAt < MAX_POLL_GAP_NANOS) {
            return false;
        }
        polledAt = now;
        List<TopicPartition> pause = new ArrayList<>();
        List<TopicPartition> resume = new ArrayList<>();
        for (Lane lane : lanes) {
            discardIfStuck(lane, now, held > maxBytes / 2);
            boolean fetch = !full && wantsMore(lane, now) && mayFetch;
            if (lane.fetching(fetch)) {
                (fetch ? resume : pause).add(lane.partition());
            }
        }
        if (!pause.isEmpty()) {
            consumer.pause(pause);
        }
        if (!resume.isEmpty()) {
            consumer.resume(resume);
        }
        return true;
    }

    boolean paused() {
        return throttle.paused();
    }

    private boolean wantsMore(Lane lane, long now) {
        RecordBuffer records = lane.records();
        return lane.mayFetch(now)
                && !records.wantsNoMore()
                && !paused()
                && records.readUpTo() < feed.limit(lane.partition())
                && (records.bytes() <= SLOW_LANE_BYTES || records.age(now) < SLOW_NANOS);
    }

    /** A lane that does not move discards its records and fetches them again later, which leaves room for the others. */
    private void discardIfStuck(Lane lane, long now, boolean shortOfRoom) {
        RecordBuffer records = lane.records();
        // In other states its records are no longer at the source.
        if (lane.state() != Lane.State.READING
                || records.head() == null
                || !(paused() || records.stillFor(now) > STUCK_NANOS)) {
            return;
        }
        boolean evenStarted = shortOfRoom && records.stuck();
        if (paused() && !evenStarted ? records.dropUnstarted() : records.dropBehindHead(evenStarted)) {
            PositionGuard.seek(consumer, lane);
        }
    }
}
