package dev.twinkafka.internal.operations;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.twinkafka.bridge.RouteStatus;
import dev.twinkafka.internal.cluster.Clusters;
import dev.twinkafka.internal.cluster.settings.ClusterName;
import dev.twinkafka.internal.control.ControlTopic;
import dev.twinkafka.internal.route.Route;
import dev.twinkafka.internal.runtime.BridgeEngine;
import dev.twinkafka.internal.schema.Schemas;
import dev.twinkafka.internal.sync.Job;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.common.KafkaException;
import org.jspecify.annotations.Nullable;

/** The state of all routes for the console: this instance's own, and the fleet's as the brokers last told it. */
public final class Overview implements Job {

    private static final Duration INTERVAL = Duration.ofSeconds(3);
    private static final Duration GROUPS_INTERVAL = Duration.ofSeconds(30);
    private static final long STALE_MS = 20_000;
    private static final long STALL_NANOS = TimeUnit.SECONDS.toNanos(20);

    /** The answer to "is all well?". It is OK only from a fresh look at every cluster and route. */
    public enum Health {
        OK,
        WATCH,
        ACT,
        UNKNOWN
    }

    /**
     * Figures are null while they are not known.
     *
     * @param state the fleet's
     * @param rate source offsets a second, over all instances
     * @param ownRate records a second on this instance
     */
    public record Row(
            String id,
            String from,
            String to,
            String state,
            int topics,
            @Nullable Integer members,
            @Nullable Long lag,
            @Nullable Double rate,
            @Nullable Long secondsLeft,
            boolean paused,
            List<String> standing,
            RouteStatus.State ownState,
            @Nullable Long ownLag,
            @Nullable Double ownRate,
            RouteStatus.Counts ownCounts,
            @Nullable String deadLetterTopic,
            @Nullable String ordersOff) {}

    /** @param ageMillis of the fleet's figures; -1 before the first */
    public record Summary(
            Health health,
            long ageMillis,
            boolean stale,
            List<ClusterState> clusters,
            List<Row> routes,
            List<Finding> findings) {}

    /** One route's page. */
    public record Detail(
            @Nullable FleetRoute fleet,
            List<String> ownMembers,
            List<Trend.Point> fleetTrend,
            List<Trend.Point> ownTrend) {}

    /** @param unproven the routes with a partition that is behind and has not been seen to move */
    private record Look(
            List<ClusterState> clusters,
            Map<String, FleetRoute> routes,
            Map<String, String> errors,
            Map<String, List<String>> stalled,
            Set<String> unproven) {

        Look(List<ClusterState> clusters) {
            this(clusters, new HashMap<>(), new HashMap<>(), new HashMap<>(), new HashSet<>());
        }
    }

    private record Position(String route, String partition, long offset) {}

    private final BridgeEngine engine;
    private final Clusters clusters;
    private final Cached<Look> fleet;
    private final Cached<MoveStatus> groups;
    private final Map<String, Cached<WaitingLetters>> letters = new ConcurrentHashMap<>();
    private final Map<String, Trend> fleetTrends = new ConcurrentHashMap<>();
    private final Map<String, Trend> ownTrends = new ConcurrentHashMap<>();
    private final Map<String, Long> ownDone = new HashMap<>();
    private final Map<ClusterName, ControlTopic> controls = new HashMap<>();
    private Map<String, FleetRoute> previous = Map.of();
    private Map<Position, Long> behindSince = Map.of();
    private long lookedAt = System.nanoTime() - 2 * STALL_NANOS;

    public Overview(BridgeEngine engine, Clusters clusters, Schemas schemas) {
        this.engine = engine;
        this.clusters = clusters;
        this.fleet = new Cached<>(INTERVAL, this::look, clusters::describe);
        this.groups = new Cached<>(
                GROUPS_INTERVAL, () -> MoveStatus.of(engine.routes(), clusters, schemas), clusters::describe);
    }

    /** Notes this instance's own figures, which asks no broker. */
    @Override
    public Duration run() {
        for (RouteStatus status : engine.statuses()) {
            RouteStatus.Counts counts = status.counts();
            long done =
                    counts.copied() + counts.filtered() + counts.looped() + counts.deadLettered() + counts.skipped();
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

    private Look look() {
        Look look = new Look(ClusterState.of(engine.routes(), clusters));
        Map<ClusterName, ControlTopic.Access> access = new HashMap<>();
        Map<Position, Long> behind = new HashMap<>();
        for (Route route : engine.routes()) {
            try {
                if (ClusterState.reachable(look.clusters(), route.from())) {
                    ControlTopic control =
                            controls.computeIfAbsent(route.from(), name -> ControlTopic.of(clusters.get(name)));
                    FleetRoute now = FleetRoute.of(
                            route, control, access.computeIfAbsent(route.from(), name -> control.refresh()));
                    look.routes().put(route.id(), now);
                    look.stalled().put(route.id(), stalled(route.id(), now, behind));
                    trend(fleetTrends, route.id())
                            .add(
                                    System.currentTimeMillis(),
                                    now.progressSince(previous.getOrDefault(route.id(), now)),
                                    now.lag());
                }
            } catch (KafkaException e) {
                look.errors().put(route.id(), clusters.describe(e));
            }
        }
        behind.keySet().stream()
                .filter(position -> behindSince.containsKey(position) || System.nanoTime() - lookedAt > STALL_NANOS)
                .forEach(position -> look.unproven().add(position.route()));
        lookedAt = System.nanoTime();
        previous = look.routes();
        behindSince = behind;
        return look;
    }

    private List<String> stalled(String route, FleetRoute now, Map<Position, Long> behind) {
        List<String> stalled = new ArrayList<>();
        now.partitions().stream()
                .filter(partition -> partition.lag() > 0 || partition.beyondEnd())
                .forEach(partition -> {
                    Position position =
                            new Position(route, partition.topic() + "-" + partition.partition(), partition.position());
                    long since = behindSince.getOrDefault(position, System.nanoTime());
                    behind.put(position, since);
                    if (System.nanoTime() - since > STALL_NANOS) {
                        stalled.add(position.partition());
                    }
                });
        return stalled;
    }

    /** @param more findings from elsewhere */
    public Summary summary(List<Finding> more) {
        Aged<Look> answer = fleet.get();
        boolean stale = answer.value() == null || answer.ageMillis() > STALE_MS;
        Look look = stale
                ? new Look(answer.value() == null ? List.of() : answer.value().clusters())
                : requireNonNull(answer.value());
        List<Finding> findings = new ArrayList<>(more);
        Optional.ofNullable(answer.error())
                .ifPresent(error -> findings.add(new Finding(
                        Finding.Severity.WATCH, null, "The clusters could not be asked", error, "See the log.", null)));
        look.clusters().stream()
                .filter(cluster -> !cluster.reachable())
                .forEach(cluster -> findings.add(new Finding(
                        Finding.Severity.ACT,
                        null,
                        "The " + cluster.alias() + " cluster does not answer",
                        cluster.bootstrapServers() + ": " + cluster.error(),
                        "Check the cluster, the network and the login. Routes wait, and lose nothing.",
                        null)));
        look.errors()
                .forEach((route, error) -> findings.add(new Finding(
                        Finding.Severity.WATCH,
                        route,
                        "The fleet's figures are not known",
                        error,
                        "See whether the source has all its leaders, and the login its rights.",
                        null)));
        List<Row> rows = new ArrayList<>();
        boolean lettersKnown = true;
        for (Route route : engine.routes()) {
            RouteStatus own = engine.status(route.id());
            FleetRoute all = look.routes().get(route.id());
            findings.addAll(Finding.of(route, own, all, look.stalled().getOrDefault(route.id(), List.of())));
            if (route.failures().deadLetterTopic() != null && all != null) {
                Aged<WaitingLetters> waiting = deadLetters(route);
                Finding.ofLetters(route.id(), waiting).ifPresent(findings::add);
                lettersKnown &= waiting.value() != null && waiting.ageMillis() < 2 * STALE_MS;
            }
            rows.add(row(route, own, all));
        }
        findings.sort(Comparator.comparing(Finding::severity));
        Finding.Severity worst =
                findings.isEmpty() ? Finding.Severity.NOTE : findings.get(0).severity();
        boolean known = !stale
                && lettersKnown
                && look.unproven().isEmpty()
                && rows.stream().allMatch(row -> row.state().equals("RUNNING"));
        return new Summary(
                worst == Finding.Severity.ACT
                        ? Health.ACT
                        : worst == Finding.Severity.WATCH ? Health.WATCH : known ? Health.OK : Health.UNKNOWN,
                answer.ageMillis(),
                stale,
                look.clusters(),
                rows,
                findings);
    }

    private Row row(Route route, RouteStatus own, @Nullable FleetRoute all) {
        String state = all != null && all.paused()
                ? "PAUSED"
                : all != null && !all.blocked().isEmpty()
                        ? "BLOCKED"
                        : all == null && own.state() == RouteStatus.State.RUNNING
                                        || own.state() == RouteStatus.State.STOPPED
                                                && (all == null
                                                        || !all.members().isEmpty())
                                ? "UNKNOWN"
                                : own.state().name();
        Trend trend = trend(fleetTrends, route.id());
        return new Row(
                route.id(),
                route.from().label(),
                route.to().label(),
                state,
                own.topics().size(),
                all == null ? null : Integer.valueOf(all.members().size()),
                all == null ? null : Long.valueOf(all.lag()),
                all == null ? null : trend.rate(),
                all == null ? null : trend.secondsLeft(),
                all != null && all.paused(),
                all == null ? List.of() : all.standing(),
                own.state(),
                own.lag() < 0 ? null : Long.valueOf(own.lag()),
                trend(ownTrends, route.id()).rate(),
                own.counts(),
                route.failures().deadLetterTopic(),
                all == null ? null : all.ordersOff());
    }

    public Detail detail(Route route) {
        Aged<Look> answer = fleet.get();
        Look look = answer.ageMillis() > STALE_MS ? null : answer.value();
        return new Detail(
                look == null ? null : look.routes().get(route.id()),
                engine.memberIds(route.id()),
                trend(fleetTrends, route.id()).points(),
                trend(ownTrends, route.id()).points());
    }

    public Aged<MoveStatus> groups() {
        return groups.get();
    }

    public Aged<WaitingLetters> deadLetters(Route route) {
        return letters.computeIfAbsent(
                        route.id(),
                        id -> new Cached<>(
                                INTERVAL.multipliedBy(5),
                                new LetterWatch(route, clusters.get(route.from())),
                                clusters::describe))
                .get();
    }

    /** After an action. */
    public void expire() {
        fleet.expire();
        letters.values().forEach(Cached::expire);
    }
}
