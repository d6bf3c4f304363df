package dev.twinkafka.runner;

import dev.twinkafka.bridge.Bridges;
import dev.twinkafka.bridge.RouteStatus;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.scheduling.concurrent.CustomizableThreadFactory;

/** Logs the rate, the lag and the time left of each route that is far behind. */
final class BacklogLog implements Runnable {

    private static final Logger LOG = LoggerFactory.getLogger(BacklogLog.class);

    private static final int SECONDS = 10;

    private static final long FAR_BEHIND = 10_000;

    private final Bridges bridges;

    private final Map<String, RouteStatus> previous = new HashMap<>();

    private BacklogLog(Bridges bridges) {
        this.bridges = bridges;
    }

    static void watch(Bridges bridges) {
        CustomizableThreadFactory threads = new CustomizableThreadFactory("twin-kafka-backlog-");
        threads.setDaemon(true);
        Executors.newSingleThreadScheduledExecutor(threads)
                .scheduleAtFixedRate(new BacklogLog(bridges), SECONDS / 2, SECONDS, TimeUnit.SECONDS);
    }

    @Override
    public void run() {
        try {
            log();
        } catch (RuntimeException e) {
            // The scheduler would never run it again.
            LOG.warn("The backlog could not be logged", e);
        }
    }

    private void log() {
        for (RouteStatus now : bridges.statuses()) {
            RouteStatus before = previous.put(now.id(), now);
            if (before != null
                    && before.lag() >= 0
                    && now.state() == RouteStatus.State.RUNNING
                    && now.lag() > FAR_BEHIND) {
                double rate = (done(now) - done(before)) / (double) SECONDS;
                // A busy route that keeps up always has some records in flight.
                if (now.lag() > rate * SECONDS) {
                    LOG.info(
                            "Route {}: {}",
                            now.id(),
                            Progress.describe(now.lag(), rate, (before.lag() - now.lag()) / (double) SECONDS));
                }
            }
        }
    }

    private static long done(RouteStatus status) {
        RouteStatus.Counts counts = status.counts();
        return counts.copied() + counts.filtered() + counts.looped() + counts.deadLettered() + counts.skipped();
    }
}
