package dev.twinkafka.internal.path.delivery;

import dev.twinkafka.internal.path.buffer.TargetRecord;
import java.util.List;

/**
 * How far ahead of their acknowledgements one lane's records may be sent.
 *
 * <p>Requests in flight together keep their order only while the broker remembers their producer's sequence. It
 * forgets that a day after the <em>timestamp</em> of the last batch, and a copy keeps its original's timestamp. A batch
 * of old records that is retried could therefore be overtaken, so they go one request at a time. So do records
 * that the user's partitioner places, since no probe can go ahead of them to a partition that is not known.
 */
final class Pipelining {

    enum Depth {
        SEVERAL_REQUESTS,
        ONE_REQUEST
    }

    /** Each change of depth costs a round trip, so a mix of both kinds goes one request at a time. */
    private static final long QUARANTINE_MILLIS = 1_000;

    private Depth depth = Depth.SEVERAL_REQUESTS;

    private long oneRequestNeededAt;

    Depth depth() {
        return depth;
    }

    /**
     * Takes the depth that the lane's next records need. Each depth has its own producer, so it changes only while
     * nothing of the lane's awaits an answer.
     *
     * @return false if they must wait for that
     */
    boolean prepareFor(List<TargetRecord> next, boolean earlierAreSettled, long nowMs) {
        boolean begun = false;
        for (int i = 0; i < next.size(); i++) {
            TargetRecord output = next.get(i);
            begun |= output.sent() && !output.acknowledged();
            if (output.olderThan(nowMs - Patience.OLD_MILLIS) || output.partition() == TargetRecord.ANY_PARTITION) {
                oneRequestNeededAt = nowMs;
            }
        }
        Depth needed =
                Math.abs(nowMs - oneRequestNeededAt) < QUARANTINE_MILLIS ? Depth.ONE_REQUEST : Depth.SEVERAL_REQUESTS;
        if (begun || needed == depth) {
            return true;
        }
        if (earlierAreSettled) {
            depth = needed;
        }
        return earlierAreSettled;
    }
}
