package dev.twinkafka.internal.operations.move;

import dev.twinkafka.internal.cluster.Cluster;
import dev.twinkafka.internal.cluster.Clusters;
import dev.twinkafka.internal.cluster.admin.AdminCalls;
import dev.twinkafka.internal.operations.DryRun;
import dev.twinkafka.internal.problem.Problem;
import dev.twinkafka.internal.problem.Subject;
import dev.twinkafka.internal.route.Route;
import dev.twinkafka.internal.support.Threads;
import dev.twinkafka.internal.switchover.Census;
import dev.twinkafka.internal.switchover.MoveTasks;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.apache.kafka.common.KafkaException;

/** Runs the check of each name's move for {@code status} and the console. Unlike a dry run it opens no move, so it is in nobody's way. */
public final class Rehearsal {

    private static final Duration LIMIT = Duration.ofSeconds(30);
    /** Most of a check is waiting for routes. */
    private static final int AT_ONCE = 8;

    private Rehearsal() {}

    /** Empty where no running application has a group, or it is not known which have. */
    public static Optional<DryRun> of(Clusters clusters, List<Route> routes) {
        return of(clusters, routes, false, new Census.Once());
    }

    /**
     * @param everyName whether to check also the running names that read nothing that a route copies
     * @param once for a command that needs the census too
     */
    public static Optional<DryRun> of(Clusters clusters, List<Route> routes, boolean everyName, Census.Once once) {
        Census census;
        try {
            census = once.take(clusters.all().stream()
                    .filter(cluster -> routes.stream()
                            .anyMatch(route -> List.of(route.from(), route.to()).contains(cluster.clusterName())))
                    .map(Cluster.class::cast)
                    .toList());
        } catch (KafkaException unanswered) {
            // Their groups are then judged as any other, which is stricter.
            return Optional.empty();
        }
        MoveWork.Surroundings around = new MoveWork.Surroundings(routes, () -> census, RouteGroups.foundOnce());
        ExecutorService threads = Executors.newFixedThreadPool(AT_ONCE, Threads.daemons("twin-kafka-rehearsal-"));
        try {
            List<Future<DryRun.Check>> checks = new ArrayList<>();
            for (Census.Name name : census.names()) {
                Cluster source = name.active();
                if (source != null
                        && !(everyName ? name.instances() : name.uses().groups().keySet()).isEmpty()) {
                    routes.stream()
                            .filter(route -> route.from().equals(source.clusterName())
                                    && (everyName
                                            || name.uses().read().stream()
                                                    .anyMatch(route.source().topics()::includes)))
                            .map(Route::to)
                            .distinct()
                            .forEach(to ->
                                    checks.add(threads.submit(() -> check(name, source, clusters.get(to), around))));
                }
            }
            return checks.isEmpty()
                    ? Optional.empty()
                    : Optional.of(
                            new DryRun(checks.stream().map(AdminCalls::get).toList()));
        } finally {
            threads.shutdownNow();
        }
    }

    private static DryRun.Check check(Census.Name name, Cluster source, Cluster target, MoveWork.Surroundings around) {
        List<Problem> obstacles;
        try (MoveWork work = new MoveWork(
                new MoveTasks.Context(
                        source, target, Set.of(name.name()), "", name.arrival(), places -> {}, () -> false),
                around)) {
            obstacles = work.obstaclesTo(name.uses().withoutSamples(), System.nanoTime() + LIMIT.toNanos());
        } catch (KafkaException e) {
            obstacles = List.of(
                    Problem.unknown(Subject.REPORTER, "A move could not be checked: " + source.describe(e, target)));
        }
        return new DryRun.Check(
                name.name(),
                source.clusterName(),
                target.clusterName(),
                name.uses().groups().keySet(),
                obstacles);
    }
}
