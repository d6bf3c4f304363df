package dev.twinkafka.internal.operations;

import static java.util.Objects.requireNonNullElse;

import dev.twinkafka.bridge.RouteStatus;
import dev.twinkafka.internal.cluster.Cluster;
import dev.twinkafka.internal.cluster.Clusters;
import dev.twinkafka.internal.config.InvalidSettingException;
import dev.twinkafka.internal.control.ControlTopic;
import dev.twinkafka.internal.problem.Problem;
import dev.twinkafka.internal.route.Route;
import dev.twinkafka.internal.runtime.BridgeEngine;
import dev.twinkafka.internal.schema.Schemas;
import dev.twinkafka.internal.switchover.Census;
import dev.twinkafka.internal.switchover.MoveEntry;
import dev.twinkafka.internal.sync.Job;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.kafka.common.KafkaException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps snapshots for the console for as long as a page asks for them, and the trends that they show. Any thread may use it. */
public final class EstateWatch implements Job {

    private static final Logger LOG = LoggerFactory.getLogger(EstateWatch.class);
    private static final Duration INTERVAL = Duration.ofSeconds(3);
    private static final Duration LETTERS_INTERVAL = Duration.ofSeconds(15);
    private static final Duration NAMES_INTERVAL = Duration.ofMillis(400);
    private static final Duration SURVEY_INTERVAL = Duration.ofSeconds(30);
    private static final Duration SURVEY_TRUSTED = SURVEY_INTERVAL.multipliedBy(4);

    private record Look(Snapshot snapshot, Map<String, Movement> movements) {}

    /** @param stamp the state of things when it was begun */
    private record Surveyed(Snapshot snapshot, Optional<List<Object>> stamp) {}

    private final BridgeEngine engine;
    private final Clusters clusters;
    private final boolean mayWrite;
    private final Cached<Look> looks;
    private final Cached<Names> names;
    private final Cached<Surveyed> surveys;
    private final AtomicReference<List<Object>> lastStamp = new AtomicReference<>(List.of());
    private final Map<String, Cached<WaitingLetters>> letters = new ConcurrentHashMap<>();
    private final Map<String, Trend> fleetTrends = new ConcurrentHashMap<>();
    private final Map<String, Trend> ownTrends = new ConcurrentHashMap<>();
    private final Map<String, Long> ownDone = new HashMap<>();
    private final Map<String, List<String>> standingOrders = new HashMap<>();
    private Map<String, Movement> movements = Map.of();

    /**
     * @param ties gives the names that must move with each
     * @param mayWrite false for a read-only console
     */
    public EstateWatch(
            BridgeEngine engine,
            Clusters clusters,
            Schemas schemas,
            Function<Census.Once, Optional<DryRun>> dryRun,
            BiFunction<Census, Cluster, Map<String, Set<String>>> ties,
            boolean mayWrite) {
        this.mayWrite = mayWrite;
        this.engine = engine;
        this.clusters = clusters;
        this.looks = new Cached<>(INTERVAL, () -> follow(lookAtAll()), clusters::describe);
        NameWatch nameWatch = new NameWatch(clusters, ties);
        this.names = new Cached<>(NAMES_INTERVAL, () -> nameWatch.ask(look().clusters()), clusters::describe);
        this.surveys = new Cached<>(
                SURVEY_INTERVAL,
                () -> {
                    Optional<List<Object>> stamp = stamp(name -> true);
                    return new Surveyed(new Estate(engine.routes(), clusters).surveyWithUsage(schemas, dryRun), stamp);
                },
                clusters::describe);
    }

    /** Notes this instance's own figures, which asks no broker. */
    @Override
    public Duration run() {
        for (RouteStatus status : engine.statuses()) {
            long done = Trend.done(status);
            trend(ownTrends, status.id())
                    .add(
                            System.currentTimeMillis(),
                            done - requireNonNullElse(ownDone.put(status.id(), done), done),
                            status.lag());
        }
        return Duration.ofSeconds(5);
    }

    private static Trend trend(Map<String, Trend> trends, String route) {
        return trends.computeIfAbsent(route, id -> new Trend());
    }

    /** A name may use a cluster that no route here touches. */
    private Snapshot lookAtAll() {
        Snapshot look = new Estate(engine.routes(), clusters).look();
        return new Snapshot(
                ClusterState.inService(engine.routes(), clusters).stream()
                        .map(cluster -> look.clusters().stream()
                                .filter(state -> state.side()
                                        .equals(cluster.clusterName().label()))
                                .findFirst()
                                .orElseGet(() -> ClusterState.of(cluster)))
                        .toList(),
                look.routes(),
                null);
    }

    private Look follow(Snapshot snapshot) {
        Map<String, Movement> next = new HashMap<>();
        snapshot.routes().stream()
                .flatMap(facts -> Stream.ofNullable(facts.fleet()))
                .forEach(fleet -> {
                    String id = fleet.backlog().route().id();
                    Movement movement = Movement.after(movements.get(id), fleet.backlog(), System.nanoTime());
                    next.put(id, movement);
                    long now = System.currentTimeMillis();
                    if (!fleet.orders()
                            .standing()
                            .equals(standingOrders.put(id, fleet.orders().standing()))) {
                        trend(fleetTrends, id).forgetPace(now);
                    }
                    trend(fleetTrends, id)
                            .add(now, movement.offsets(), fleet.backlog().total());
                    inviteCauses(fleet);
                });
        movements = next;
        return new Look(snapshot, next);
    }

    /** Another instance tells why a record blocks once there is a control topic. Without the right to make one, the finding points to its log. */
    private void inviteCauses(FleetRoute fleet) {
        Route route = fleet.backlog().route();
        ControlTopic control = ControlTopic.of(clusters.get(route.from()));
        if (mayWrite
                && !engine.problems(route.id()).stream()
                        .map(Problem::subject)
                        .toList()
                        .containsAll(fleet.backlog().blocking())) {
            try {
                if (control.refresh() == ControlTopic.Access.ABSENT) {
                    control.require();
                }
            } catch (KafkaException | InvalidSettingException e) {
                LOG.debug("The control topic could not be made: {}", clusters.describe(e));
            }
        }
    }

    /** Empty of clusters and routes unless it is fresh. */
    private Snapshot look() {
        return looks.get().trusted(Overview.TRUSTED).map(Look::snapshot).orElse(Snapshot.NONE);
    }

    /** Without a value unless it is fresh. They are asked for once it is known which clusters answer. */
    private Aged<Names> names() {
        return look().clusters().isEmpty()
                ? new Aged<>(null, -1, null)
                : names.get().within(Overview.TRUSTED);
    }

    /**
     * The state of the things that a check's result depends on most. Once it has changed, that result is no longer shown.
     *
     * @param concerned the names that the check was about
     * @return empty while it is not known
     */
    public Optional<List<Object>> stamp(Predicate<String> concerned) {
        Snapshot look = look();
        Aged<Names> answer = names();
        Names known = requireNonNullElse(answer.value(), Names.NONE);
        return answer.value() == null && answer.error() == null
                ? Optional.empty()
                : Optional.of(List.of(
                        look.clusters().stream()
                                .map(cluster -> List.of(cluster.side(), cluster.reachable()))
                                .toList(),
                        look.routes().stream()
                                .flatMap(facts -> Stream.ofNullable(facts.fleet()))
                                .map(fleet -> List.of(
                                        fleet.paused(),
                                        fleet.backlog().blocking(),
                                        fleet.members().all().isEmpty()))
                                .toList(),
                        known.all().stream()
                                .filter(name -> concerned.test(name.name()))
                                .map(name -> List.of(
                                        name.name(),
                                        name.epoch(),
                                        name.instances().isEmpty()))
                                .toList(),
                        known.underWay()
                                .filter(move -> move.names().stream().anyMatch(concerned))
                                .map(MoveEntry::id)
                                .toList()));
    }

    /** Without a value unless it is fresh, and was begun when things stood as they do now. */
    private Aged<Snapshot> survey() {
        Optional<List<Object>> stamp = stamp(name -> true);
        // Its checks would compete with a move, and be outdated by it.
        if (stamp.isEmpty()
                || Stream.ofNullable(names().value())
                        .flatMap(Names::underWay)
                        .findAny()
                        .isPresent()) {
            return new Aged<>(null, -1, null);
        }
        if (!stamp.get().equals(lastStamp.getAndSet(stamp.get()))) {
            surveys.expire();
        }
        Aged<Surveyed> answer = surveys.get();
        return new Aged<>(
                answer.trusted(SURVEY_TRUSTED)
                        .filter(found -> found.stamp().equals(stamp))
                        .map(Surveyed::snapshot)
                        .orElse(null),
                answer.ageMillis(),
                answer.error());
    }

    public Overview overview(List<Problem> ofSwitchover) {
        Aged<Look> look = looks.get();
        Map<String, Movement> fresh =
                look.trusted(Overview.TRUSTED).map(Look::movements).orElse(Map.of());
        List<WatchedRoute> routes = engine.routes().stream()
                .map(route -> new WatchedRoute(
                        route,
                        engine.status(route.id()),
                        engine.problems(route.id()),
                        fresh.get(route.id()),
                        route.failures().deadLetterTopic() != null && fresh.containsKey(route.id())
                                ? deadLetters(route)
                                : null,
                        trend(fleetTrends, route.id())))
                .toList();
        return Overview.of(look.map(Look::snapshot), routes, names(), ofSwitchover);
    }

    public RoutePage page(Route route) {
        return new RoutePage(
                looks.get()
                        .trusted(Overview.TRUSTED)
                        .flatMap(look -> look.snapshot().fleetOf(route))
                        .map(RoutePage.Fleet::of)
                        .orElse(null),
                engine.memberIds(route.id()),
                trend(fleetTrends, route.id()).points(),
                trend(ownTrends, route.id()).points());
    }

    /** @param only the name whose moves are wanted; null for all */
    public MigrationView migration(@Nullable String only) {
        return MigrationView.of(look().clusters(), engine.routes(), names(), survey(), only);
    }

    public Search search(String text) {
        return Search.of(
                text,
                look(),
                requireNonNullElse(names().value(), Names.NONE),
                survey().map(Survey::of).value());
    }

    public Aged<WaitingLetters> deadLetters(Route route) {
        Snapshot look = look();
        if (!ClusterState.reachable(look.clusters(), route.from())) {
            return new Aged<>(
                    null,
                    -1,
                    look.clusters().isEmpty()
                            ? null
                            : "The " + clusters.get(route.from()).alias()
                                    + " cluster, which holds them, does not answer.");
        }
        return letters.computeIfAbsent(
                        route.id(),
                        id -> new Cached<>(
                                LETTERS_INTERVAL,
                                new LetterWatch(route, clusters.get(route.from())),
                                clusters::describe))
                .get()
                .within(WatchedRoute.LETTERS_TRUSTED);
    }

    /** After an action. */
    public void expire() {
        looks.expire();
        names.expire();
        surveys.expire();
        letters.values().forEach(Cached::expire);
    }
}
