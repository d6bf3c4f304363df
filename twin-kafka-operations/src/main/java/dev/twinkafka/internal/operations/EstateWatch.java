package dev.twinkafka.internal.operations;

import static java.util.Objects.requireNonNullElse;

import dev.twinkafka.bridge.RouteStatus;
import dev.twinkafka.internal.cluster.Clusters;
import dev.twinkafka.internal.problem.Problem;
import dev.twinkafka.internal.route.Route;
import dev.twinkafka.internal.runtime.BridgeEngine;
import dev.twinkafka.internal.schema.Schemas;
import dev.twinkafka.internal.sync.Job;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Keeps snapshots for the console for as long as a page asks for them, and the trends that they show. Any thread may use it. */
public final class EstateWatch implements Job {

    private static final Duration INTERVAL = Duration.ofSeconds(3);
    private static final Duration LETTERS_INTERVAL = Duration.ofSeconds(15);
    private static final Duration GROUPS_INTERVAL = Duration.ofSeconds(30);
    private static final Duration GROUPS_TRUSTED = GROUPS_INTERVAL.multipliedBy(2);

    private record Look(Snapshot snapshot, Map<String, Movement> movements) {}

    private final BridgeEngine engine;
    private final Clusters clusters;
    private final Cached<Look> looks;
    private final Cached<Snapshot> surveys;
    private final Map<String, Cached<WaitingLetters>> letters = new ConcurrentHashMap<>();
    private final Map<String, Trend> fleetTrends = new ConcurrentHashMap<>();
    private final Map<String, Trend> ownTrends = new ConcurrentHashMap<>();
    private final Map<String, Long> ownDone = new HashMap<>();
    private Map<String, Movement> movements = Map.of();

    public EstateWatch(BridgeEngine engine, Clusters clusters, Schemas schemas, Supplier<Optional<DryRun>> dryRun) {
        this.engine = engine;
        this.clusters = clusters;

        this.looks =
                new Cached<>(INTERVAL, () -> follow(new Estate(engine.routes(), clusters).look()), clusters::describe);
        this.surveys = new Cached<>(
                GROUPS_INTERVAL,
                () -> new Estate(engine.routes(), clusters).survey(schemas, dryRun),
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

    private Look follow(Snapshot snapshot) {
        Map<String, Movement> next = new HashMap<>();
        snapshot.routes().stream()
                .flatMap(facts -> Stream.ofNullable(facts.fleet()))
                .map(FleetRoute::backlog)
                .forEach(backlog -> {
                    String id = backlog.route().id();
                    Movement movement = Movement.after(movements.get(id), backlog, System.nanoTime());
                    next.put(id, movement);
                    trend(fleetTrends, id).add(System.currentTimeMillis(), movement.offsets(), backlog.total());
                });
        movements = next;
        return new Look(snapshot, next);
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
        return Overview.of(look.map(Look::snapshot), routes, ofSwitchover);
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

    public Aged<MoveStatus> groups() {
        Aged<Snapshot> survey = surveys.get();
        return survey.within(GROUPS_TRUSTED).map(snapshot -> MoveStatus.of(survey, GROUPS_TRUSTED));
    }

    public Aged<WaitingLetters> deadLetters(Route route) {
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
        surveys.expire();
        letters.values().forEach(Cached::expire);
    }
}
