package dev.twinkafka.internal.operations;

import dev.twinkafka.internal.cluster.settings.ClusterName;
import dev.twinkafka.internal.problem.Problem;
import dev.twinkafka.internal.route.Route;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The facts about the routes and their clusters, as {@link Estate} gathered them. It comes {@link Aged}.
 *
 * @param dryRun null where no application would move by a switchover, or that was not asked
 */
record Snapshot(
        List<ClusterState> clusters,
        List<RouteFacts> routes,
        @Nullable DryRun dryRun,
        Usage usage) {

    static final Snapshot NONE = new Snapshot(List.of(), List.of(), null);

    /** Of the routes alone. */
    Snapshot(List<ClusterState> clusters, List<RouteFacts> routes, @Nullable DryRun dryRun) {
        this(clusters, routes, dryRun, Usage.NONE);
    }

    Snapshot with(Usage found) {
        return new Snapshot(clusters, routes, dryRun, found);
    }

    /**
     * @param fleet null unless the source told of it
     * @param target null unless the target was asked too
     * @param failure why one of those is missing or incomplete, if a request failed
     */
    record RouteFacts(
            Route route,
            @Nullable FleetRoute fleet,
            @Nullable TargetFacts target,
            @Nullable String failure) {

        Stream<Problem> problems() {
            return Stream.concat(
                    Stream.ofNullable(fleet).flatMap(known -> known.problems().stream()),
                    Stream.ofNullable(target).flatMap(known -> known.problems().stream()));
        }
    }

    /** Whether one of its clusters is known to be down. */
    boolean isCutOff(Route route) {
        return clusters.stream().anyMatch(state -> !state.reachable() && state.serves(route));
    }

    /** Of two routes that run against each other, the one to the cluster that the configuration has first. */
    boolean leadsBack(Route route) {
        List<String> order = clusters.stream().map(ClusterState::side).toList();
        return order.indexOf(route.to().label()) < order.indexOf(route.from().label())
                && routes.stream()
                        .map(RouteFacts::route)
                        .anyMatch(other ->
                                other.from().equals(route.to()) && other.to().equals(route.from()));
    }

    String aliasOf(ClusterName cluster) {
        return clusters.stream()
                .filter(state -> state.side().equals(cluster.label()))
                .findFirst()
                .orElseThrow()
                .alias();
    }

    Optional<FleetRoute> fleetOf(Route route) {
        return routes.stream()
                .filter(facts -> facts.route().id().equals(route.id()))
                .findFirst()
                .map(RouteFacts::fleet);
    }

    /** All that the facts show to be wrong, each once. A cluster that is down explains the requests that failed with it. */
    List<Problem> problems() {
        List<Problem> found = new ArrayList<>(ClusterState.problems(clusters));
        for (RouteFacts facts : routes) {
            found.addAll(usage.splitTopics(facts.route()));
            // Whether such a topic is compacted may be among what is not known.
            found.addAll(usage.writtenOnBoth(facts.route()).findAny().isPresent() ? usage.gaps() : List.of());
            facts.problems().forEach(found::add);
            Optional.ofNullable(facts.failure())
                    .filter(failure -> !isCutOff(facts.route()))
                    .ifPresent(failure ->
                            found.add(Problem.ofRoute(facts.route().id(), Problem.Kind.UNKNOWN, failure, "")));
        }
        return Problem.merge(found);
    }
}
