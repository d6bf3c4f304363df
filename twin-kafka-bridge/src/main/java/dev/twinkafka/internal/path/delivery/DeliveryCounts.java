package dev.twinkafka.internal.path.delivery;

import static java.util.Objects.requireNonNull;

import dev.twinkafka.internal.path.buffer.BufferedRecord;
import dev.twinkafka.internal.status.Outcome;
import dev.twinkafka.internal.status.RouteMetrics;
import java.util.Arrays;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Adds up settled records on one thread, so that they reach the meters a batch at a time. */
public final class DeliveryCounts implements Consumer<BufferedRecord> {

    private static final Outcome[] OUTCOMES = Outcome.values();

    private final RouteMetrics metrics;
    private final long[] counts = new long[OUTCOMES.length];
    private long bytes;
    private @Nullable BufferedRecord oldestCopied;

    public DeliveryCounts(RouteMetrics metrics) {
        this.metrics = metrics;
    }

    @Override
    public void accept(BufferedRecord buffered) {
        BufferedRecord.Result result = requireNonNull(buffered.result());
        counts[result.outcome().ordinal()]++;
        for (int i = 0; i < result.outputs().size(); i++) {
            bytes += result.outputs().get(i).payloadBytes();
        }
        if (result.outcome() == Outcome.COPIED && (oldestCopied == null || buffered.sentAt - oldestCopied.sentAt < 0)) {
            oldestCopied = buffered;
        }
    }

    /** Returns whether any record reached the target since the last call. */
    boolean flush(long now) {
        for (Outcome outcome : OUTCOMES) {
            if (counts[outcome.ordinal()] > 0) {
                metrics.settled(outcome, counts[outcome.ordinal()]);
            }
        }
        BufferedRecord oldest = oldestCopied;
        if (oldest != null) {
            metrics.delivered(bytes, now - oldest.sentAt, oldest.record.timestamp());
        }
        discard();
        return oldest != null;
    }

    void discard() {
        Arrays.fill(counts, 0);
        bytes = 0;
        oldestCopied = null;
    }
}
