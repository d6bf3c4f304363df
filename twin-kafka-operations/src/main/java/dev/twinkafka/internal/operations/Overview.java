package dev.twinkafka.internal.operations;

import static java.util.Objects.requireNonNullElse;

import dev.twinkafka.bridge.RouteStatus;
import dev.twinkafka.internal.problem.Problem;
import dev.twinkafka.internal.problem.Subject;
import dev.twinkafka.internal.route.Route;
import dev.twinkafka.internal.sync.SplitGroupsJob;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The console's answer to "is all well?", which is OK only from a fresh look at every cluster and route.
 *
 * @param ageMillis of the fleet's figures; -1 before the first
 * @param stranded the names whose active cluster does not answer
 * @param stopped the names of which no instance runs
 */
public record Overview(
        Health health,
        long ageMillis,
        boolean stale,
        List<ClusterState> clusters,
        List<Row> routes,
        List<Finding> findings,
        List<String> stranded,
        List<String> stopped) {

    static final Duration TRUSTED = Duration.ofSeconds(20);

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
     * @param ordersOff why it takes no orders, if it does not
     */
    public record Row(
            String id,
            String from,
            String to,
            String state,
            @Nullable Integer topics,
            @Nullable Integer members,
            @Nullable Long lag,
            @Nullable Double rate,
            @Nullable Long secondsLeft,
            boolean paused,
            List<String> standing,
            RouteStatus.State ownState,
            RouteStatus.Counts ownCounts,
            @Nullable String deadLetterTopic,
            @Nullable String ordersOff) {}

    /** It does no I/O. */
    static Overview of(
            Aged<Snapshot> answer, List<WatchedRoute> routes, Aged<Names> named, List<Problem> ofSwitchover) {
        Optional<Snapshot> trusted = answer.trusted(TRUSTED);
        Snapshot snapshot = trusted.orElse(Snapshot.NONE);
        List<Finding> findings = new ArrayList<>();
        Optional.ofNullable(answer.error())
                .ifPresent(error -> findings.add(new Finding(
                        Finding.Severity.WATCH,
                        List.of(),
                        "The clusters could not be asked",
                        error,
                        "See the log.",
                        null)));
        findings.addAll(findings(snapshot, routes));
        findings.addAll(splitGroups(routes));
        Set<Subject> down = ClusterState.problems(snapshot.clusters()).stream()
                .map(Problem::subject)
                .collect(Collectors.toSet());
        ofSwitchover.stream()
                .filter(problem -> !down.contains(problem.subject()))
                .forEach(problem -> findings.add(new Finding(
                        Finding.Severity.WATCH,
                        List.of(),
                        "Switchover",
                        problem.message(),
                        "See the page Migration.",
                        null)));
        Names names = requireNonNullElse(named.value(), Names.NONE);
        names.underWay()
                .forEach(move -> findings.add(new Finding(
                        Finding.Severity.WATCH,
                        List.of(),
                        "A move is under way",
                        move.by() + " is moving " + String.join(", ", move.names()) + " to " + move.to() + ".",
                        "Follow it on the page Migration.",
                        null)));
        Optional.ofNullable(named.error())
                .filter(error -> down.isEmpty())
                .ifPresent(error -> findings.add(new Finding(
                        Finding.Severity.WATCH, List.of(), "The switchover's names are not known", error, "", null)));
        List<Row> rows = new ArrayList<>();
        boolean proven = trusted.isPresent()
                && (named.value() != null || snapshot.clusters().isEmpty());
        for (WatchedRoute watched : routes) {
            FleetRoute fleet = snapshot.fleetOf(watched.route()).orElse(null);
            findings.addAll(watched.findings(fleet));
            rows.add(row(watched, fleet, snapshot.isCutOff(watched.route())));
            proven &= watched.isProven(fleet);
        }
        findings.sort(Comparator.comparing(Finding::severity));
        Health health = switch (findings.isEmpty()
                ? Finding.Severity.NOTE
                : findings.get(0).severity()) {
            case ACT -> Health.ACT;
            case WATCH -> Health.WATCH;
            case NOTE -> proven ? Health.OK : Health.UNKNOWN;
        };
        return new Overview(
                health,
                answer.ageMillis(),
                trusted.isEmpty(),
                requireNonNullElse(answer.value(), Snapshot.NONE).clusters(),
                rows,
                findings,
                names.all().stream()
                        .filter(name -> name.isStranded(snapshot.clusters()))
                        .map(Names.Name::name)
                        .toList(),
                names.all().stream()
                        .filter(name -> name.instances().isEmpty())
                        .map(Names.Name::name)
                        .toList());
    }

    /** One for each problem, whichever routes and instances report it. */
    private static List<Finding> findings(Snapshot snapshot, List<WatchedRoute> routes) {
        List<Problem> problems = new ArrayList<>();
        Map<Subject, Set<String>> reporters = new HashMap<>();
        for (WatchedRoute watched : routes) {
            for (Problem problem : watched.problems(snapshot)) {
                problems.add(problem);
                reporters
                        .computeIfAbsent(problem.subject(), subject -> new TreeSet<>())
                        .add(watched.route().id());
            }
            watched.stall(snapshot).ifPresent(problems::add);
        }
        // A route that runs is always a little behind, and this instance knows best why a record fails on it.
        snapshot.problems().stream()
                .filter(problem -> problem.kind() != Problem.Kind.BEHIND)
                .filter(problem ->
                        !(problem.subject() instanceof Subject.OfRecord && reporters.containsKey(problem.subject())))
                .forEach(problems::add);

        return Problem.merge(problems).stream()
                .map(problem -> Finding.of(
                        problem,
                        routes.stream()
                                .map(WatchedRoute::route)
                                .filter(route -> concerns(problem, route)
                                        || reporters
                                                .getOrDefault(problem.subject(), Set.of())
                                                .contains(route.id()))
                                .map(Route::id)
                                .toList()))
                .toList();
    }

    /** The routes each way report the same group. */
    private static List<Finding> splitGroups(List<WatchedRoute> routes) {
        Map<String, List<Route>> reporters = new TreeMap<>();
        routes.forEach(watched -> watched.own()
                .groupsOnBothClusters()
                .forEach(group -> reporters
                        .computeIfAbsent(group, key -> new ArrayList<>())
                        .add(watched.route())));
        List<Finding> findings = new ArrayList<>();
        reporters.forEach((group, seen) -> findings.add(new Finding(
                Finding.Severity.ACT,
                seen.stream().map(Route::id).toList(),
                "A group runs on both clusters",
                SplitGroupsJob.inWords(
                        group, seen.get(0).from().label(), seen.get(0).to().label()),
                "Stop its members on one of them.",
                null)));
        return findings;
    }

    private static boolean concerns(Problem problem, Route route) {
        return problem.subject().equals(new Subject.OfRoute(route.id()))
                || (problem.subject() instanceof Subject.OfRecord record
                        && record.route().equals(route.id()))
                || (problem.kind() == Problem.Kind.DOWN
                        && (route.from().equals(problem.outage()) || route.to().equals(problem.outage())));
    }

    private static Row row(WatchedRoute watched, @Nullable FleetRoute known, boolean cutOff) {
        Route route = watched.route();
        Optional<FleetRoute> fleet = Optional.ofNullable(known);
        boolean runs = watched.stateOf(known).equals(RouteStatus.State.RUNNING.name());
        return new Row(
                route.id(),
                route.from().label(),
                route.to().label(),
                // With nothing to send, it may not have noticed that its target is gone.
                runs && cutOff ? RouteStatus.State.WAITING.name() : watched.stateOf(known),
                fleet.map(all -> all.backlog().view().topics().size()).orElse(null),
                fleet.map(all -> all.members().all().size()).orElse(null),
                fleet.map(all -> all.backlog().total()).orElse(null),
                fleet.map(all -> watched.trend().rate()).orElse(null),
                fleet.filter(all -> runs && !cutOff)
                        .map(all -> watched.trend().secondsLeft())
                        .orElse(null),
                fleet.filter(FleetRoute::paused).isPresent(),
                fleet.map(all -> all.orders().standing()).orElse(List.of()),
                watched.own().state(),
                watched.own().counts(),
                route.failures().deadLetterTopic(),
                fleet.map(FleetRoute::ordersOff).orElse(null));
    }
}
