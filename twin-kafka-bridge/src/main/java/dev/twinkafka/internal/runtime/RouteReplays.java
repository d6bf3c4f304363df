package dev.twinkafka.internal.runtime;

import static java.util.Objects.requireNonNull;

import dev.twinkafka.bridge.RouteStatus;
import dev.twinkafka.internal.control.ControlTopic;
import dev.twinkafka.internal.route.DeliveryMode;
import dev.twinkafka.internal.route.Route;
import dev.twinkafka.internal.runtime.replay.Replay;
import dev.twinkafka.internal.runtime.replay.SupersededLetters;
import dev.twinkafka.internal.sync.SourceWatch;
import dev.twinkafka.internal.worker.WorkerSlot;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Runs one route's replays of its dead letters, one at a time. Any thread may use it. */
final class RouteReplays {

    private final RouteParts parts;
    private final SourceWatch source;
    private final RouteJobs jobs;
    private volatile @Nullable Replay latest;

    RouteReplays(RouteParts parts, SourceWatch source, RouteJobs jobs) {
        this.parts = parts;
        this.source = source;
        this.jobs = jobs;
    }

    /**
     * Returns the one that is under way, if there is one.
     *
     * @param only empty for all
     */
    synchronized Replay begin(Set<String> only) {
        Replay current = latest;
        if (current == null || current.finished()) {
            Route route = parts.route();
            WorkerSlot slot = new WorkerSlot(route.clientId() + "-replay", null, DeliveryMode.AT_LEAST_ONCE);
            current = new Replay(
                    route,
                    ControlTopic.of(parts.clusters().source()),
                    only,
                    source,
                    new SupersededLetters(route, parts.clusters(), source, parts.transformer(), slot.name()),
                    requireNonNull(parts.letters()),
                    parts.metrics(),
                    letters -> new WorkerFactory(parts).forReplay(slot, letters));
            latest = current;
            current.start();
            jobs.schedule(current);
        }
        return current;
    }

    /** Null until one has begun. */
    RouteStatus.@Nullable ReplayStatus status() {
        return Optional.ofNullable(latest).map(Replay::status).orElse(null);
    }

    void stop() {
        Optional.ofNullable(latest).ifPresent(Replay::stop);
    }
}
