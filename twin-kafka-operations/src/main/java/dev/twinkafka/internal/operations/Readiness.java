package dev.twinkafka.internal.operations;

import static java.util.Objects.requireNonNullElse;

import dev.twinkafka.internal.problem.Problem;
import dev.twinkafka.internal.problem.Subject;
import dev.twinkafka.internal.route.Route;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/**
 * What is ready to move to the routes' targets, and why the rest is not.
 *
 * @param groups those that are not ready first. One that could not be judged is not among them
 * @param unplaced whether a group that has yet to move runs, and has no exact position on the target
 */
record Readiness(List<Problem> problems, List<GroupReadiness> groups, boolean unplaced) {

    /** It does no I/O. Facts that are older than the given time count as unknown. */
    static Readiness of(Aged<Snapshot> answer, Duration trusted) {
        return answer.trusted(trusted)
                .map(Readiness::of)
                .orElseGet(() -> new Readiness(
                        List.of(Problem.unknown(
                                Subject.REPORTER,
                                requireNonNullElse(
                                        answer.error(),
                                        "The clusters have given no answer that is less than " + trusted.toSeconds()
                                                + " s old."))),
                        List.of(),
                        false));
    }

    private static Readiness of(Snapshot snapshot) {
        List<Problem> problems = new ArrayList<>(snapshot.problems());
        List<GroupReadiness> groups = new ArrayList<>();
        DryRun dryRun = snapshot.dryRun();
        boolean unplaced = false;

        for (Snapshot.RouteFacts facts : snapshot.routes()) {
            Route route = facts.route();
            TargetFacts target = facts.target();
            if (facts.fleet() == null || target == null || snapshot.isCutOff(route)) {
                if (problems.stream().noneMatch(Readiness::isGap)) {
                    problems.add(
                            Problem.ofRoute(route.id(), Problem.Kind.UNKNOWN, "its clusters were not both asked.", ""));
                }
                continue;
            }
            for (TargetFacts.Reader reader : target.readers()) {
                GroupReadiness group = GroupReadiness.of(route, reader, dryRun);
                // What the route back has left on the standby of a group that would move is no second group.
                boolean trace = group.state() == GroupReadiness.State.ON_TARGET
                        && dryRun != null
                        && dryRun.moves(group.group(), route.to(), route.from());
                boolean moved = snapshot.leadsBack(route)
                        && reader.group().live()
                        && !reader.liveOnTarget()
                        && !reader.group().isRoute();
                unplaced |= !moved && group.state() == GroupReadiness.State.RUNNING;
                if (!trace) {
                    groups.add(moved ? group.asMoved() : group);
                }
            }
        }
        if (dryRun != null) {
            dryRun.obstacles().stream().filter(Readiness::isGap).forEach(problems::add);
        }
        groups.sort(Comparator.comparing(GroupReadiness::state).thenComparing(GroupReadiness::group));
        return new Readiness(Problem.merge(problems), groups, unplaced);
    }

    /** Whether it leaves the answer incomplete. */
    static boolean isGap(Problem problem) {
        return switch (problem.kind()) {
            case DOWN, OUTAGE, UNKNOWN, ABSENT -> true;
            case BLOCKED, UNSAFE, BEHIND, PAUSED, THROTTLED, NOTE -> false;
        };
    }

    /** An answer that may have missed a group says so first, whatever else it found. */
    Verdict verdict() {
        if (problems.stream().anyMatch(Readiness::isGap)) {
            return Verdict.INCOMPLETE;
        }
        boolean unsafe = unplaced
                || problems.stream().anyMatch(problem -> problem.needsPerson() || problem.kind() == Problem.Kind.BEHIND)
                || groups.stream().anyMatch(group -> group.state() == GroupReadiness.State.NOT_READY);
        return Verdict.of(unsafe, false);
    }
}
