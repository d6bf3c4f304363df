package dev.twinkafka.internal.operations.move;

import dev.twinkafka.internal.cluster.Clusters;
import dev.twinkafka.internal.problem.Problem;
import dev.twinkafka.internal.problem.Subject;
import dev.twinkafka.internal.route.Route;
import dev.twinkafka.internal.switchover.Follower;
import dev.twinkafka.internal.switchover.SwitchoverSettings;
import dev.twinkafka.internal.sync.Job;
import dev.twinkafka.switchover.Switchover;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.binder.MeterBinder;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;

/** The application's {@link Switchover} bean, and its meters. */
public final class ApplicationSwitchover implements Switchover, MeterBinder {

    private final Follower follower;
    private final SwitchoverSettings settings;
    private final MoveRequests requests;

    private final SplitGroups splitGroups;

    public ApplicationSwitchover(Follower follower, Clusters clusters, Supplier<List<Route>> routes) {
        this.follower = follower;
        this.settings = follower.settings();
        this.requests = new MoveRequests(settings, clusters, routes, "an application's code");

        this.splitGroups = new SplitGroups(follower);
    }

    /** What is to run in the background while the application does. */
    public List<Job> watches() {
        return List.of(splitGroups, new PassedPlaces(follower), new ReplicatedSends(follower));
    }

    /** Whether the application's own work stands still, or is being done twice. */
    public boolean isFailing(Status status) {
        return !follower.isObserver()
                && (status.phase() == Phase.LEARNING || !splitGroups.warnings().isEmpty());
    }

    @Override
    public Status status() {
        return follower.status(splitGroups.warnings());
    }

    /** What the person on call should know: its status's warnings, and that the applications do not run as usual. */
    public List<Problem> problems() {
        Status status = status();
        List<Problem> problems = new ArrayList<>(follower.problems());
        splitGroups.warnings().stream().map(Problem::blocked).forEach(problems::add);
        if (status.confirmed() && status.instances().isEmpty()) {
            problems.add(Problem.note(
                    Subject.REPORTER, "No instance with twin-kafka.switchover.name=" + status.name() + " is running."));
        }

        return problems;
    }

    private static boolean isMoving(Status status) {
        return status.phase() == Phase.STOPPING_LISTENERS || status.phase() == Phase.HOLDING_SENDS;
    }

    @Override
    public CompletableFuture<Result> moveTo(String cluster) {
        return requests.submit(List.of(), cluster, false, false);
    }

    @Override
    public CompletableFuture<Result> dryRun(String cluster) {
        return requests.submit(List.of(), cluster, true, false);
    }

    @Override
    public CompletableFuture<Result> force(String cluster) {
        return requests.submit(List.of(), cluster, false, true);
    }

    public MoveRequests requests() {
        return requests;
    }

    @Override
    public void bindTo(MeterRegistry registry) {
        for (String cluster : List.of(settings.label(false), settings.label(true))) {
            gauge(
                    registry,
                    "active",
                    "1 for the cluster that the application uses, else 0",
                    Tags.of("cluster", cluster),
                    status -> cluster.equals(status.activeCluster()) ? 1 : 0);
        }
        gauge(
                registry,
                "split",
                "The groups that have members on the standby too",
                Tags.empty(),
                status -> splitGroups.warnings().size());
        gauge(registry, "epoch", "The number of moves so far", Tags.empty(), Status::epoch);
        gauge(
                registry,
                "confirmed",
                "1 while both clusters answer, else 0",
                Tags.empty(),
                status -> status.confirmed() ? 1 : 0);
        gauge(
                registry,
                "moving",
                "1 while listeners are stopped for a move, else 0",
                Tags.empty(),
                status -> isMoving(status) ? 1 : 0);
    }

    private void gauge(
            MeterRegistry registry, String name, String description, Tags tags, ToLongFunction<Status> value) {
        Gauge.builder("twin.kafka.switchover." + name, () -> value.applyAsLong(status()))
                .description(description)
                .tags(tags.and("name", settings.name()))
                .register(registry);
    }
}
