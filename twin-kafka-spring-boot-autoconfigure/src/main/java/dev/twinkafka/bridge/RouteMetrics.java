package dev.twinkafka.bridge;

import static java.util.Objects.requireNonNull;

import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.Timer;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One route's meters. They are looked up once, and counts reach them a batch at a time. */
final class RouteMetrics {

    private static final String PREFIX = "twin.kafka.bridge.";

    private final MeterRegistry registry;

    private final Tags tags;

    private final LongAdder[] records = new LongAdder[Outcome.values().length];

    private final LongAdder bytes;

    private final LongAdder errors;

    private final LongAdder commits;

    private final LongAdder missing;

    private final Timer handler;

    private final Timer send;

    private final Timer endToEnd;

    RouteMetrics(MeterRegistry registry, String route) {
        this.registry = registry;
        this.tags = Tags.of("route", route);
        for (Outcome outcome : Outcome.values()) {
            records[outcome.ordinal()] =
                    counter("records", "Source records, by what became of them", tags.and("outcome", outcome.tag()));
        }
        this.bytes = counter("bytes", "Key and value bytes that the target has acknowledged", tags);
        this.errors =
                counter("errors", "Failed tries: faults of records, and refusals by a cluster or a registry", tags);
        this.commits = counter("commits", "Offset commits to the source", tags);
        this.missing = counter("missing", "Source offsets that were deleted before they were copied", tags);
        this.handler = timer("handler", "From calling the handler to its result");
        this.send =
                timer("send", "From sending a record to its being safe on the target, for the oldest of each batch");
        this.endToEnd = timer(
                "end.to.end",
                "From a record's timestamp to its being safe on the target, for the oldest of each batch");
    }

    private LongAdder counter(String name, String description, Tags counterTags) {
        LongAdder count = new LongAdder();
        FunctionCounter.builder(PREFIX + name, count, LongAdder::sum)
                .description(description)
                .tags(counterTags)
                .register(registry);
        return count;
    }

    private Timer timer(String name, String description) {
        return Timer.builder(PREFIX + name).description(description).tags(tags).register(registry);
    }

    void gauge(String name, String description, Supplier<Number> value) {
        Gauge.builder(PREFIX + name, value).description(description).tags(tags).register(registry);
    }

    void handled(long nanos) {
        handler.record(nanos, TimeUnit.NANOSECONDS);
    }

    void failed() {
        errors.increment();
    }

    void committed() {
        commits.increment();
    }

    void missed(long count) {
        missing.add(count);
    }

    RouteStatus.Counts counts() {
        return new RouteStatus.Counts(
                count(Outcome.COPIED),
                count(Outcome.FILTERED),
                count(Outcome.LOOPED),
                count(Outcome.DEAD_LETTERED),
                count(Outcome.SKIPPED),
                missing.sum(),
                errors.sum(),
                bytes.sum(),
                count(Outcome.HELD_BACK));
    }

    private long count(Outcome outcome) {
        return records[outcome.ordinal()].sum();
    }

    Tally newTally() {
        return new Tally();
    }

    /** Adds up settled records on one thread. */
    final class Tally implements Consumer<Transfer> {

        private final long[] counts = new long[records.length];

        private long byteCount;

        private @Nullable Transfer oldestCopied;

        @Override
        public void accept(Transfer transfer) {
            Transfer.Result result = requireNonNull(transfer.result());
            counts[result.outcome().ordinal()]++;
            for (int i = 0; i < result.outputs().size(); i++) {
                byteCount += result.outputs().get(i).payloadBytes();
            }
            if (result.outcome() == Outcome.COPIED
                    && (oldestCopied == null || transfer.sentAt - oldestCopied.sentAt < 0)) {
                oldestCopied = transfer;
            }
        }

        /** Returns whether any record reached the target since the last call. */
        boolean flush(long now) {
            for (int i = 0; i < counts.length; i++) {
                if (counts[i] > 0) {
                    records[i].add(counts[i]);
                    counts[i] = 0;
                }
            }
            Transfer oldest = oldestCopied;
            if (oldest == null) {
                return false;
            }
            bytes.add(byteCount);
            send.record(now - oldest.sentAt, TimeUnit.NANOSECONDS);
            if (oldest.record.timestamp() >= 0) {
                endToEnd.record(
                        Math.max(0, System.currentTimeMillis() - oldest.record.timestamp()), TimeUnit.MILLISECONDS);
            }
            byteCount = 0;
            oldestCopied = null;
            return true;
        }
    }
}
