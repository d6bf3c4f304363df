package dev.twinkafka.internal.path.forward;

import dev.twinkafka.internal.batches.Batch;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** Decides when a lane is better off with records, and when it tries batches again. It does no I/O. */
final class PathChoice {
    private static final long SHORT = TimeUnit.SECONDS.toNanos(10);
    private static final long LONG = TimeUnit.MINUTES.toNanos(10);
    private static final int MIN_RECORDS = 8;
    private static final int MIN_BYTES = 8 * 1024;

    /** What a batch still weighs in the average after one more has come. */
    private static final double FADING = 0.98;

    private double batches;
    private double records;
    private double bytes;
    private long enteredAt;
    private long recordsUntil;
    private long stay = SHORT;
    private long nextTrialAt;
    private long measuredFrom;
    private long measuredOffset;
    private int looks;
    private int looksWaiting;

    /** The offsets a second that batches reached before the trial of records that is under way; else 0. */
    private double batchRate;

    PathChoice(long now) {
        this.recordsUntil = now;
        this.nextTrialAt = now;
    }

    /** Small batches cannot be merged unopened, and the record path merges them. An odd one among full ones is no reason. */
    boolean worthForwarding(List<Batch> fetched) {
        for (Batch batch : fetched) {
            batches = batches * FADING + 1;
            records = records * FADING + batch.count();
            bytes = bytes * FADING + batch.size();
        }
        return records >= MIN_RECORDS * batches || bytes >= MIN_BYTES * batches;
    }

    void entered(long now, long settled) {
        batches = 0;
        records = 0;
        bytes = 0;
        enteredAt = now;
        measureFrom(now, settled);
    }

    /**
     * To be asked at a steady pace. A broker takes one batch of a partition in each replication delay, and old batches go
     * one in each round trip, so the record path's larger ones may be faster.
     *
     * @param waiting whether batches are held up by a target that is slow for the whole worker
     */
    boolean shouldTryRecords(long now, long settled, boolean waiting) {
        looks++;
        looksWaiting += waiting ? 1 : 0;
        if (now - measuredFrom >= SHORT) {
            batchRate = looksWaiting * 4 > looks * 3 && now - nextTrialAt >= 0 ? rate(now, settled) : 0;
            measureFrom(now, settled);
        }
        return batchRate > 0;
    }

    /** Each short run makes the stay on records longer. */
    void left(long now, long settled) {
        measureFrom(now, settled);
        stay = now - enteredAt >= stay ? SHORT : stay;
        recordsUntil = now + (batchRate > 0 ? SHORT : stay);
        stay = Math.min(2 * stay, LONG);
    }

    boolean shouldTryBatches(long now, long settled) {
        if (batchRate > 0 && now - recordsUntil >= 0) {
            recordsUntil = rate(now, settled) > 1.1 * batchRate ? now + LONG : now;
            nextTrialAt = now + LONG;
            batchRate = 0;
        }
        return now - recordsUntil >= 0;
    }

    private double rate(long now, long settled) {
        return (settled - measuredOffset) * 1e9 / (now - measuredFrom);
    }

    private void measureFrom(long now, long settled) {
        measuredFrom = now;
        measuredOffset = settled;
        looks = 0;
        looksWaiting = 0;
    }
}
