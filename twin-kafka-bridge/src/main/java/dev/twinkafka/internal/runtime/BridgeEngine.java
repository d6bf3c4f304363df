package dev.twinkafka.internal.runtime;

import static java.util.Objects.requireNonNullElseGet;

import dev.twinkafka.bridge.Bridges;
import dev.twinkafka.bridge.RouteStatus;
import dev.twinkafka.internal.cluster.ClusterPair;
import dev.twinkafka.internal.cluster.PinnedCluster;
import dev.twinkafka.internal.cluster.settings.ClusterName;
import dev.twinkafka.internal.control.ControlTopic;
import dev.twinkafka.internal.path.intake.IdleIntervals;
import dev.twinkafka.internal.problem.Problem;
import dev.twinkafka.internal.route.Route;
import dev.twinkafka.internal.runtime.replay.Replay;
import dev.twinkafka.internal.status.RouteMetrics;
import dev.twinkafka.internal.support.Lazy;
import dev.twinkafka.internal.support.Printable;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.kafka.common.KafkaException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Starts and stops every route with the application. */
public class BridgeEngine implements Bridges, AutoCloseable {

    private static final Logger LOG = LoggerFactory.getLogger(Bridges.class);

    private final Supplier<List<Route>> declared;

    private final Supplier<BridgeServices> services;

    private final JobScheduler scheduler = new JobScheduler();

    private final Lazy<List<Route>> all = new Lazy<>(this::gather);
    private final Map<ClusterName, PinnedCluster> pinned = new HashMap<>();
    private volatile Map<String, ManagedRoute> routes = Map.of();

    private volatile int retired;
    private volatile boolean running;
    private final List<Runnable> onStop = new ArrayList<>();

    /** Neither supplier is asked before {@link #declare}, since what declares a bridge may itself need this engine. */
    public BridgeEngine(Supplier<List<Route>> declared, Supplier<BridgeServices> services) {
        this.declared = declared;
        this.services = new Lazy<>(services);
    }

    /** Asks for the routes once, and opens nothing yet. Those of a retired cluster are among them. */
    public List<Route> declare() {
        return all.get();
    }

    private List<Route> gather() {
        List<Route> found = declared.get();
        if (!found.isEmpty()) {
            NativeLz4.load();
            RouteMetrics.countRetired(services.get().meters(), () -> retired);
        }
        routes = managed(found, route -> true);
        return found;
    }

    private Map<String, ManagedRoute> managed(List<Route> found, Predicate<Route> wanted) {
        Map<String, ManagedRoute> byId = new TreeMap<>();
        IdleIntervals idleIntervals = IdleIntervals.forRoutes(found.size());
        found.stream()
                .filter(wanted)
                .forEach(route -> byId.put(
                        route.id(),
                        requireNonNullElseGet(
                                routes.get(route.id()), () -> new ManagedRoute(route, services.get(), idleIntervals))));
        return byId;
    }

    /** Stops and forgets the routes that are over, and takes up again those that no longer are. The rest run on. */
    public synchronized void passOver(Predicate<Route> over) {
        Map<String, ManagedRoute> before = routes;
        routes = managed(declare(), over.negate());
        retired = declare().size() - routes.size();
        if (!routes.equals(before)) {
            List<ManagedRoute> ended = before.values().stream()
                    .filter(managed -> !routes.containsValue(managed))
                    .toList();
            stop(ended);
            ended.forEach(ManagedRoute::removeMeters);
            if (running) {
                startStopped();
            }
        }
    }

    public JobScheduler scheduler() {
        return scheduler;
    }

    public List<Route> routes() {
        return routes.values().stream().map(ManagedRoute::route).toList();
    }

    /** What a route's handler has lately thrown for a record, which may quote it. */
    public @Nullable String thrownFor(String id, String record) {
        RunningRoute run = find(id).run();
        return run == null ? null : run.errors().thrownFor(record);
    }

    /** What is wrong with a route on this instance, and what is worth knowing of it. */
    public List<Problem> problems(String id) {
        RunningRoute run = find(id).run();
        return run == null ? List.of() : run.report().problemsAndNotices();
    }

    /** This instance's ids in a route's group. */
    public List<String> memberIds(String id) {
        return Stream.ofNullable(find(id).run())
                .flatMap(run -> run.orders().members().stream())
                .toList();
    }

    /**
     * Brings target topics and synced groups up to date now, for a run that is about to end.
     *
     * @throws org.apache.kafka.common.KafkaException if a cluster does not allow it
     */
    public LastRound runLastRound(String id) {
        RunningRoute run = find(id).run();
        if (run == null) {
            throw new KafkaException("Route " + id + " was stopped");
        }
        return run.runLastRound();
    }

    @Override
    public List<RouteStatus> statuses() {
        return routes.values().stream().map(ManagedRoute::status).toList();
    }

    @Override
    public RouteStatus status(String id) {
        return find(id).status();
    }

    @Override
    public void pause(String id) {
        find(id).paused(true);
        LOG.info("Route {} is paused", id);
    }

    @Override
    public void resume(String id) {
        find(id).paused(false);
        LOG.info("Route {} is resumed", id);
    }

    @Override
    public CompletableFuture<Long> replay(String id) {
        ManagedRoute managed = find(id);
        String topic = managed.route().failures().deadLetterTopic();
        RunningRoute run = managed.run();
        if (topic == null || run == null) {
            throw new IllegalStateException("Route " + id + (topic == null ? " has no dlq-topic" : " is not started")
                    + ", so there is nothing to replay");
        }
        Replay begun = run.replays().begin(Set.of());
        // An order's replay of some letters comes first.
        return begun.only().isEmpty()
                ? begun.result()
                : begun.result().exceptionally(itsOwn -> 0L).thenComposeAsync(read -> replay(id));
    }

    private ManagedRoute find(String id) {
        ManagedRoute route = routes.get(id);
        if (route == null) {
            throw new NoSuchElementException(
                    "There is no route " + Printable.quoted(id) + "; there are " + routes.keySet());
        }
        return route;
    }

    public synchronized void start() {
        if (!running) {
            running = true;
            startStopped();
        }
    }

    private void startStopped() {
        routes().stream()
                .flatMap(route -> Stream.of(route.from(), route.to()))
                .forEach(name -> pinned.computeIfAbsent(
                        name, key -> new PinnedCluster(services.get().clusters().get(name))));
        for (ManagedRoute managed : routes.values()) {
            if (managed.run() == null) {
                Map<ClusterName, PinnedCluster> others = new HashMap<>(pinned);
                PinnedCluster source =
                        Objects.requireNonNull(others.remove(managed.route().from()));
                PinnedCluster target =
                        Objects.requireNonNull(others.remove(managed.route().to()));
                managed.start(new Surroundings(
                        new ClusterPair(source, target, List.copyOf(others.values())), routes(), scheduler));
            }
        }
        pinned.forEach((name, cluster) -> watchOrders(name, ControlTopic.of(cluster)));
    }

    private void watchOrders(ClusterName cluster, ControlTopic control) {
        List<OrderFollower> followers = routes.values().stream()
                .filter(managed -> managed.route().from().equals(cluster))
                .flatMap(managed -> Stream.ofNullable(managed.run()))
                .map(RunningRoute::orders)
                .toList();
        if (!followers.isEmpty()) {
            control.followed(true);
            JobScheduler.Scheduled watch =
                    scheduler.schedule("twin-kafka orders on the " + cluster, new OrderWatch(control, followers));
            onStop.addAll(List.of(watch::stop, () -> control.followed(false)));
        }
    }

    public synchronized void stop() {
        stop(routes.values());
        pinned.clear();
        running = false;
    }

    /** Also ends the watch for orders. */
    private void stop(Collection<ManagedRoute> some) {
        onStop.forEach(Runnable::run);
        onStop.clear();
        List<RunningRoute> runs =
                some.stream().map(ManagedRoute::run).filter(Objects::nonNull).toList();
        runs.forEach(RunningRoute::requestStop);
        runs.forEach(RunningRoute::awaitStop);
        some.forEach(ManagedRoute::stopped);
    }

    @Override
    public void close() {
        scheduler.close();
    }

    public boolean isRunning() {
        return running;
    }
}
