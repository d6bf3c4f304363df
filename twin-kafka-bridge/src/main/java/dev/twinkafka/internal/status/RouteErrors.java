package dev.twinkafka.internal.status;

import dev.twinkafka.bridge.Bridges;
import dev.twinkafka.bridge.RouteStatus;
import dev.twinkafka.internal.cluster.Cluster;
import dev.twinkafka.internal.problem.Problem;
import dev.twinkafka.internal.route.RecordFault;
import dev.twinkafka.internal.support.BoundedCache;
import dev.twinkafka.internal.support.LogThrottle;
import dev.twinkafka.internal.support.Printable;
import java.time.Instant;
import java.util.Arrays;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Counts a route's failures, and remembers the latest. Any thread may use it. */
public final class RouteErrors {

    private static final Logger LOG = LoggerFactory.getLogger(Bridges.class);

    private static final int MAX_THROWN = 1_000;

    private final BoundedCache<String, String> thrown = new BoundedCache<>(100);
    private final String route;
    private final RouteMetrics metrics;
    private final LogThrottle faultLogs = new LogThrottle();
    private volatile RouteStatus.@Nullable LastError last;

    public RouteErrors(String route, RouteMetrics metrics) {
        this.route = route;
        this.metrics = metrics;
    }

    public Problem outage(Cluster cluster, Throwable error) {
        return report(Problem.outage(cluster, error));
    }

    public Problem report(Problem problem) {
        metrics.failed();
        remember(problem.message());
        return problem;
    }

    /** @param record as messages name it */
    public void reportFault(String record, String message, RecordFault fault) {
        if (fault.getCause() != null) {
            String text = Printable.of(fault.reasonWithContent(), MAX_THROWN);
            thrown.put(record, text);
            LOG.debug("Route {}: the handler of {} threw {}", route, record, text);
        }
        report(Problem.blocked(message));
        if (faultLogs.due(System.nanoTime())) {
            // The frames only: a cause's message may hold record content.
            String frames = Stream.ofNullable(fault.getCause())
                    .flatMap(cause -> Arrays.stream(cause.getStackTrace()))
                    .limit(8)
                    .map(frame -> "\n\tat " + frame)
                    .collect(Collectors.joining());
            LOG.warn("Route {}: {} (further faults are counted, and logged now and then){}", route, message, frames);
        }
    }

    /** What the handler last threw for a recent record, which may quote it. */
    public @Nullable String thrownFor(String record) {
        return thrown.getIfPresent(record);
    }

    public void remember(String message) {
        last = new RouteStatus.LastError(Instant.now(), message);
    }

    public RouteStatus.@Nullable LastError last() {
        return last;
    }
}
