package dev.twinkafka.internal.runtime;

import dev.twinkafka.bridge.Bridges;
import dev.twinkafka.bridge.RouteStatus;
import dev.twinkafka.internal.path.intake.Throttle;
import dev.twinkafka.internal.problem.Problem;
import dev.twinkafka.internal.status.Lag;
import dev.twinkafka.internal.status.RouteErrors;
import dev.twinkafka.internal.support.LogThrottle;
import dev.twinkafka.internal.sync.Job;
import dev.twinkafka.internal.sync.LagWatch;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Decides a running route's state, and logs its changes. */
final class RouteMonitor implements Job {

    private static final Logger LOG = LoggerFactory.getLogger(Bridges.class);

    private final String route;
    private final Supplier<Stream<Problem>> problems;
    private final BooleanSupplier targetChecked;
    private final LagWatch lag;
    private final Throttle throttle;
    private final RouteErrors errors;
    private final Duration interval;
    private final LogThrottle troubleLogs = new LogThrottle();
    private RouteStatus.State logged = RouteStatus.State.STARTING;

    RouteMonitor(
            String route,
            Supplier<Stream<Problem>> problems,
            BooleanSupplier targetChecked,
            LagWatch lag,
            Throttle throttle,
            RouteErrors errors,
            Duration interval) {
        this.route = route;
        this.problems = problems;
        this.targetChecked = targetChecked;
        this.lag = lag;
        this.throttle = throttle;
        this.errors = errors;
        this.interval = interval;
    }

    RouteStatus.State state() {
        return stateWith(problems.get().toList(), lag.lag());
    }

    RouteStatus.State stateWith(List<Problem> found, long behind) {
        if (throttle.paused()) {
            return RouteStatus.State.PAUSED;
        }
        if (!found.isEmpty()) {
            return found.stream().anyMatch(Problem::needsPerson)
                    ? RouteStatus.State.BLOCKED
                    : RouteStatus.State.WAITING;
        }
        return targetChecked.getAsBoolean() && behind != Lag.UNKNOWN && lag.targetsIntact()
                ? RouteStatus.State.RUNNING
                : RouteStatus.State.STARTING;
    }

    @Override
    public Duration run() {
        RouteStatus.State state = state();
        Optional<Problem> worst = problems.get().min(Comparator.comparing(found -> !found.needsPerson()));
        if (worst.isPresent()) {
            errors.remember(worst.get().message());
            if (troubleLogs.due(System.nanoTime()) || (state == RouteStatus.State.BLOCKED && logged != state)) {
                LOG.warn("Route {} is {}. {}", route, state, worst.get().message());
                logged = state;
            }
        } else if (state == RouteStatus.State.RUNNING && logged != state) {
            LOG.info("Route {} is running{}", route, logged == RouteStatus.State.STARTING ? "" : " again");
            logged = state;
        }
        return state == RouteStatus.State.RUNNING ? interval : SOON;
    }
}
