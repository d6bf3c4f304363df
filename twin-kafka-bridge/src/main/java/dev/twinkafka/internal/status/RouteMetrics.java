package dev.twinkafka.internal.status;

import dev.twinkafka.bridge.RouteStatus;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.Timer;
import io.micrometer.core.instrument.search.Search;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Supplier;

/** One route's meters. They are looked up once, and counts reach them a batch at a time. */
public final class RouteMetrics {

    private static final String PREFIX = "twin.kafka.bridge.";

    private final MeterRegistry registry;

    private final Tags tags;

    private final LongAdder[] records = new LongAdder[Outcome.values().length];

    private final LongAdder bytes;

    private final LongAdder forwarded;
    private final LongAdder rewritten;
    private final LongAdder errors;

    private final LongAdder commits;

    private final LongAdder missing;

    private final Timer handler;

    private final Timer send;

    private final Timer endToEnd;

    public RouteMetrics(MeterRegistry registry, String route) {
        this.registry = registry;
        this.tags = Tags.of("route", route);
        for (Outcome outcome : Outcome.values()) {
            records[outcome.ordinal()] =
                    counter("records", "Source records, by what became of them", tags.and("outcome", outcome.tag()));
        }
        this.bytes = counter("bytes", "Key and value bytes that the target has acknowledged", tags);
        this.forwarded = counter("forwarded", "Copied records that crossed in whole batches", tags);
        this.rewritten = counter("rewritten", "Copied records that gained their header in rewritten batches", tags);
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

    public void gauge(String name, String description, Supplier<Number> value) {
        Gauge.builder(PREFIX + name, value).description(description).tags(tags).register(registry);
    }

    /** Such routes have no meters, and this tells an alert why. */
    public static void countRetired(MeterRegistry registry, Supplier<Number> routes) {
        Gauge.builder(PREFIX + "retired", routes)
                .description("Routes that have ended because one of their clusters is retired")
                .register(registry);
    }

    /** Takes all of the route's meters out of the registry. */
    public void remove() {
        Search.in(registry)
                .name(name -> name.startsWith(PREFIX))
                .tags(tags)
                .meters()
                .forEach(registry::remove);
    }

    public void handled(long nanos) {
        handler.record(nanos, TimeUnit.NANOSECONDS);
    }

    void failed() {
        errors.increment();
    }

    public void forwarded(long count) {
        forwarded.add(count);
        settled(Outcome.COPIED, count);
    }

    public void rewritten(long count) {
        rewritten.add(count);
        settled(Outcome.COPIED, count);
    }

    public void committed() {
        commits.increment();
    }

    public void missed(long count) {
        missing.add(count);
    }

    public RouteStatus.Counts counts() {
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

    public void settled(Outcome outcome, long count) {
        records[outcome.ordinal()].add(count);
    }

    /** @param timestamp that of the oldest record among them, which took so many nanoseconds from being sent */
    public void delivered(long byteCount, long sendNanos, long timestamp) {
        bytes.add(byteCount);
        send.record(sendNanos, TimeUnit.NANOSECONDS);
        if (timestamp >= 0) {
            endToEnd.record(Math.max(0, System.currentTimeMillis() - timestamp), TimeUnit.MILLISECONDS);
        }
    }
}
