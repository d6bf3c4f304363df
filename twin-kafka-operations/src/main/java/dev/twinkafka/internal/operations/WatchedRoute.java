package dev.twinkafka.internal.operations;

import dev.twinkafka.bridge.RouteStatus;
import dev.twinkafka.internal.problem.Problem;
import dev.twinkafka.internal.problem.Subject;
import dev.twinkafka.internal.route.Route;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * What the console knows of a route beside the snapshot.
 *
 * @param own this instance's status
 * @param ownProblems and its notices
 * @param movement null before the source has first told of it
 * @param letters null where it has no dead-letter topic, or its source does not answer
 */
record WatchedRoute(
        Route route,
        RouteStatus own,
        List<Problem> ownProblems,
        @Nullable Movement movement,
        @Nullable Aged<WaitingLetters> letters,
        Trend trend) {

    static final Duration LETTERS_TRUSTED = Duration.ofSeconds(40);

    private static final String UNKNOWN = "UNKNOWN";

    /** A request that touches both clusters fails with either, so while one is down the other is not blamed. */
    List<Problem> problems(Snapshot snapshot) {
        Predicate<Problem> explained = problem -> snapshot.isCutOff(route)
                && problem.kind() == Problem.Kind.OUTAGE
                && problem.subject() instanceof Subject.OfCluster;
        return ownProblems.stream()
                .filter(explained.negate())
                .map(problem -> problem.reportedBy(new Subject.OfRoute(route.id())))
                .toList();
    }

    /** What only this instance, or only a series of looks, can show. */
    List<Finding> findings(@Nullable FleetRoute fleet) {
        List<Finding> found = new ArrayList<>();
        if (own.counts().missing() > 0) {
            found.add(Finding.toWatch(
                    route,
                    "Records are missing",
                    own.counts().missing()
                            + " offsets were deleted before they were copied, or were lost by the target.",
                    "Run verify to see which."));
        }
        if (fleet == null) {
            return found;
        }
        if (own.state() == RouteStatus.State.PAUSED && !fleet.paused()) {
            found.add(Finding.toWatch(
                    route,
                    "Paused on this instance",
                    "Its own endpoint or code has paused it.",
                    "Resume it there, or restart this instance."));
        }
        if (own.state() == RouteStatus.State.STOPPED && fleet.members().all().isEmpty()) {
            found.add(new Finding(
                    Finding.Severity.ACT,
                    List.of(route.id()),
                    "The route is not running",
                    "Its group has no members.",
                    "Start an instance.",
                    null));
        }
        Optional.ofNullable(letters)
                .map(Aged::error)
                .ifPresent(error -> found.add(Finding.toWatch(
                        route,
                        "Dead letters could not be read",
                        error,
                        "Check the login's rights on the dead-letter topic.")));
        trustedLetters()
                .filter(waiting -> waiting.count() > 0)
                .ifPresent(waiting -> found.add(Finding.toWatch(
                        route,
                        "Dead letters are waiting",
                        waiting.topic() + " holds " + waiting.count() + " that no replay has read.",
                        "Fix their cause, and replay them on the page Dead letters.")));
        return found;
    }

    /** Where nothing else says why. */
    Optional<Problem> stall(Snapshot snapshot) {
        List<TopicPartition> stalled = movement == null ? List.of() : movement.stalled();
        String state = stateOf(snapshot.fleetOf(route).orElse(null));
        if (stalled.isEmpty()
                || snapshot.isCutOff(route)
                || !Set.of("RUNNING", "STARTING", UNKNOWN).contains(state)) {
            return Optional.empty();
        }
        String cause =
                Backlog.named(stalled.stream()) + " stayed behind for over " + Movement.STALL.toSeconds() + " s.";
        return Optional.of(Problem.ofRoute(route.id(), Problem.Kind.BEHIND, cause, ""));
    }

    private Optional<WaitingLetters> trustedLetters() {
        return Optional.ofNullable(letters).flatMap(answer -> answer.trusted(LETTERS_TRUSTED));
    }

    /** Whether it has been seen to run, with all that could be wrong looked at. */
    boolean isProven(@Nullable FleetRoute fleet) {
        return stateOf(fleet).equals(RouteStatus.State.RUNNING.name())
                && movement != null
                && movement.proven()
                && (route.failures().deadLetterTopic() == null
                        || trustedLetters().isPresent());
    }

    /** The fleet's: a {@link RouteStatus.State}, or UNKNOWN where this instance's own says nothing of the others. */
    String stateOf(@Nullable FleetRoute fleet) {
        RouteStatus.State state = own.state();
        if (fleet == null) {
            return state == RouteStatus.State.RUNNING || state == RouteStatus.State.STOPPED ? UNKNOWN : state.name();
        }
        if (fleet.paused() || !fleet.backlog().blocking().isEmpty()) {
            return (fleet.paused() ? RouteStatus.State.PAUSED : RouteStatus.State.BLOCKED).name();
        }
        return state == RouteStatus.State.STOPPED && !fleet.members().all().isEmpty() ? UNKNOWN : state.name();
    }
}
