package dev.twinkafka.runner;

import dev.twinkafka.bridge.Bridges;
import dev.twinkafka.bridge.RouteStatus;
import dev.twinkafka.internal.operations.Trend;
import dev.twinkafka.internal.sync.Job;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Logs the rate, the lag and the time left of each route that is far behind. */
final class BacklogLog implements Job {

    private static final Logger LOG = LoggerFactory.getLogger(BacklogLog.class);

    private static final int SECONDS = 10;

    private static final long FAR_BEHIND = 10_000;

    private final Bridges bridges;

    private final Map<String, RouteStatus> previous = new HashMap<>();

    BacklogLog(Bridges bridges) {
        this.bridges = bridges;
    }

    @Override
    public Duration run() {
        for (RouteStatus now : bridges.statuses()) {
            RouteStatus before = previous.put(now.id(), now);
            if (before != null
                    && before.lag() >= 0
                    && now.state() == RouteStatus.State.RUNNING
                    && now.lag() > FAR_BEHIND) {
                double rate = (Trend.done(now) - Trend.done(before)) / (double) SECONDS;
                // A busy route that keeps up always has some records in flight.
                if (now.lag() > rate * SECONDS) {
                    LOG.info(
                            "Route {}: {}",
                            now.id(),
                            Progress.describe(now.lag(), rate, (before.lag() - now.lag()) / (double) SECONDS));
                }
            }
        }
        return Duration.ofSeconds(SECONDS);
    }
}
