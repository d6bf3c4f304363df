package dev.twinkafka.internal.operations;

import dev.twinkafka.internal.cluster.Clusters;
import dev.twinkafka.internal.control.ControlTopic;
import dev.twinkafka.internal.route.Route;
import dev.twinkafka.internal.schema.Schemas;
import dev.twinkafka.internal.switchover.Census;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.kafka.common.KafkaException;
import org.jspecify.annotations.Nullable;

/** Asks the clusters about some routes. It changes nothing. */
record Estate(List<Route> routes, Clusters clusters) {

    /** Short, so that a writer that has moved is soon forgotten. */
    private static final Duration WRITTEN_LATELY = Duration.ofSeconds(20);

    /** What the sources tell, which takes a few requests for each route. */
    Snapshot look() {
        return gather(ClusterState.of(routes, clusters), null);
    }

    /** Also what the targets hold, and every group that reads the routes' topics. That may read records. */
    Snapshot survey(Schemas schemas, Supplier<Optional<DryRun>> dryRun) {
        return survey(ClusterState.of(routes, clusters), schemas, dryRun);
    }

    /** Also who uses which cluster. Where no route is left, the clusters are those that remain. */
    Snapshot surveyWithUsage(Schemas schemas, Function<Census.Once, Optional<DryRun>> dryRun) {
        Census.Once census = new Census.Once();
        UsageWatch watch = new UsageWatch(routes, ClusterState.inService(routes, clusters), cluster -> true);
        List<ClusterState> states = watch.states().stream()
                .filter(state -> routes.isEmpty() || routes.stream().anyMatch(state::serves))
                .toList();
        return survey(states, schemas, () -> dryRun.apply(census)).with(watch.look(WRITTEN_LATELY, census));
    }

    private Snapshot survey(List<ClusterState> states, Schemas schemas, Supplier<Optional<DryRun>> dryRun) {
        Snapshot facts = gather(states, new TargetSurvey(routes, clusters, schemas));
        boolean answered = routes.stream().anyMatch(route -> !facts.isCutOff(route));
        return new Snapshot(
                facts.clusters(), facts.routes(), answered ? dryRun.get().orElse(null) : null);
    }

    private Snapshot gather(List<ClusterState> atFirst, @Nullable TargetSurvey survey) {
        List<ClusterState> states = atFirst;
        Map<ControlTopic, ControlTopic.Access> access = new HashMap<>();
        List<Snapshot.RouteFacts> all = new ArrayList<>();
        for (Route route : routes) {
            Snapshot.RouteFacts facts = ClusterState.reachable(states, route.from())
                    ? askSource(route, access)
                    : new Snapshot.RouteFacts(route, null, null, null);
            if (survey != null && facts.fleet() != null && ClusterState.reachable(states, route.to())) {
                facts = survey.ask(facts.fleet());
            }
            all.add(facts);
            // A cluster may just have gone, and each further route would then only time out too.
            if (facts.failure() != null && states.stream().allMatch(ClusterState::reachable)) {
                states = ClusterState.of(routes, clusters);
            }
        }
        return new Snapshot(states, all, null);
    }

    /** @param access of the control topics that have been read for this snapshot */
    private Snapshot.RouteFacts askSource(Route route, Map<ControlTopic, ControlTopic.Access> access) {
        ControlTopic control = ControlTopic.of(clusters.get(route.from()));
        try {
            FleetRoute fleet = FleetRoute.ask(route, control, access.computeIfAbsent(control, ControlTopic::refresh));
            return new Snapshot.RouteFacts(route, fleet, null, null);
        } catch (KafkaException e) {
            return new Snapshot.RouteFacts(route, null, null, clusters.describe(e));
        }
    }
}
