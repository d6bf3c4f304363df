package dev.twinkafka.bridge;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.common.TopicPartition;

/**
 * Bounds a worker's memory. A short wait for the target just delays the next poll; only a lane that is
 * slow or stuck is paused, because the fetch that goes out without a busy partition may idle at the broker.
 */
final class Backpressure {

    private static final long SLOW_LANE_BYTES = 512 * 1024;

    private static final long SLOW_NANOS = TimeUnit.MILLISECONDS.toNanos(500);

    private static final long STUCK_NANOS = TimeUnit.SECONDS.toNanos(2);

    private static final long MAX_POLL_GAP_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

    private final RouteContext context;

    private final Feed feed;

    private final Consumer<byte[], byte[]> consumer;

    private final Intake intake;

    private final long workerBytes;

    /** For lanes that keep pace. Reading further ahead is no faster: each collection would copy what waits. */
    private final long movingBytes;

    private long polledAt = System.nanoTime();

    Backpressure(RouteContext context, Feed feed, Consumer<byte[], byte[]> consumer, Intake intake) {
        this.context = context;
        this.feed = feed;
        this.consumer = consumer;
        this.intake = intake;
        this.workerBytes = context.route().pace().maxBufferBytes();
        this.movingBytes = workerBytes / 2;
    }

    /** Pauses and resumes partitions, and returns whether to poll now. */
    boolean allowsPoll(Collection<Lane> lanes, long now) {
        long held = 0;
        long moving = 0;
        boolean full = context.throttle().exhausted(now);
        for (Lane lane : lanes) {
            held += lane.bytes();
            if (lane.bytes() > 0 && lane.age(now) < SLOW_NANOS) {
                moving += lane.bytes();
                full |= lane.bytes() > movingBytes / 4;
            }
        }
        full |= held > workerBytes || moving > movingBytes;
        if (full && now - polledAt < MAX_POLL_GAP_NANOS) {
            return false;
        }
        polledAt = now;
        List<TopicPartition> pause = new ArrayList<>();
        List<TopicPartition> resume = new ArrayList<>();
        for (Lane lane : lanes) {
            shed(lane, now, held > workerBytes / 2);
            boolean paused = full || wantsNothing(lane, now);
            if (paused != lane.fetchPaused) {
                lane.fetchPaused = paused;
                (paused ? pause : resume).add(lane.partition);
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

    private boolean wantsNothing(Lane lane, long now) {
        return intake.holdsOff(lane, now)
                || !lane.positioned()
                || lane.outdated
                || lane.truncatedTo != null
                || lane.shed
                || lane.problem != null
                || context.paused()
                || !context.watch().clustersIdentified()
                || lane.readUpTo() >= feed.limit(lane.partition)
                || (lane.bytes() > SLOW_LANE_BYTES && lane.age(now) >= SLOW_NANOS);
    }

    /** A lane that does not move gives its records back to the source, so that they leave room for other partitions. */
    private void shed(Lane lane, long now, boolean pressed) {
        // An outdated or truncated lane's records are no longer at the source.
        if (lane.outdated
                || lane.truncatedTo != null
                || lane.head() == null
                || !(context.paused() || lane.stillFor(now) > STUCK_NANOS)) {
            return;
        }
        boolean stuck = pressed && (lane.problem != null || lane.refusedSince != null);
        if (stuck ? lane.dropBehindHead() : context.paused() ? lane.dropUnstarted() : lane.dropUnstartedBehindHead()) {
            lane.shed = lane.head() != null;
            intake.seekBack(lane);
        }
    }
}
