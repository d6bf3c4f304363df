package dev.twinkafka.internal.operations;

import dev.twinkafka.internal.cluster.Clusters;
import dev.twinkafka.internal.problem.Problem;
import dev.twinkafka.internal.problem.Subject;
import dev.twinkafka.internal.route.Route;
import dev.twinkafka.internal.schema.Schemas;
import dev.twinkafka.internal.switchover.Census;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * A snapshot and its {@link Readiness} in words, as {@code status} and the console show them.
 *
 * @param problems what makes a move unsafe, beside lags and groups
 * @param errors why the answer is not complete
 * @param whereabouts empty unless they were asked for
 */
public record MoveStatus(
        List<ClusterState> clusters,
        List<Row> routes,
        List<GroupReadiness> groups,
        List<WaitingLetters> deadLetters,
        List<String> problems,
        List<String> warnings,
        List<String> errors,
        Whereabouts whereabouts,
        Verdict verdict) {

    /** A command answers as soon as it has its facts, of which a large estate's first may be minutes old by then. */
    private static final Duration TRUSTED = Duration.ofMinutes(30);

    /** @param behind the lag of each topic that has one */
    public record Row(String route, String from, String to, int topics, long lag, Map<String, Long> behind) {}

    /** Asks the clusters, and changes nothing. */
    public static MoveStatus of(
            List<Route> routes, Clusters clusters, Schemas schemas, Supplier<Optional<DryRun>> dryRun) {
        return of(Aged.ask(() -> new Estate(routes, clusters).survey(schemas, dryRun)), TRUSTED);
    }

    /** The same with the whereabouts, for which it reads the latest records of every topic. */
    public static MoveStatus withWhereabouts(
            List<Route> routes, Clusters clusters, Schemas schemas, Function<Census.Once, Optional<DryRun>> dryRun) {
        return of(Aged.ask(() -> new Estate(routes, clusters).surveyWithUsage(schemas, dryRun)), TRUSTED);
    }

    static MoveStatus of(Aged<Snapshot> answer, Duration trusted) {
        Readiness readiness = Readiness.of(answer, trusted);
        Snapshot snapshot = answer.trusted(trusted).orElse(Snapshot.NONE);
        return new MoveStatus(
                snapshot.clusters(),
                snapshot.routes().stream()
                        .flatMap(facts -> Stream.ofNullable(facts.fleet()))
                        .map(fleet -> row(snapshot, fleet.backlog()))
                        .toList(),
                readiness.groups(),
                snapshot.routes().stream()
                        .flatMap(facts -> Optional.ofNullable(facts.target()).map(TargetFacts::letters).stream())
                        .filter(letters -> letters.count() > 0)
                        .toList(),
                words(readiness, Problem::needsPerson),
                words(
                        readiness,
                        problem -> Set.of(Problem.Kind.PAUSED, Problem.Kind.THROTTLED, Problem.Kind.NOTE)
                                .contains(problem.kind())),
                words(readiness, Readiness::isGap),
                Whereabouts.of(snapshot, readiness.groups()),
                readiness.verdict());
    }

    private static Row row(Snapshot snapshot, Backlog backlog) {
        Route route = backlog.route();
        return new Row(
                route.id(),
                snapshot.aliasOf(route.from()),
                snapshot.aliasOf(route.to()),
                backlog.view().topics().size(),
                backlog.total(),
                backlog.byTopic());
    }

    private static List<String> words(Readiness readiness, Predicate<Problem> wanted) {
        return readiness.problems().stream()
                .filter(wanted)
                .map(problem -> problem.subject() instanceof Subject.OfRecord record
                        ? "Route " + record.route() + ": it is blocked at " + record.name() + ". " + problem.message()
                        : problem.message())
                .toList();
    }
}
