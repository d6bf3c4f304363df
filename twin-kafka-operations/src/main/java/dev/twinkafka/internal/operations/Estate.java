package dev.twinkafka.internal.operations;

import dev.twinkafka.internal.cluster.Clusters;
import dev.twinkafka.internal.control.ControlTopic;
import dev.twinkafka.internal.route.Route;
import dev.twinkafka.internal.schema.Schemas;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.kafka.common.KafkaException;
import org.jspecify.annotations.Nullable;

/** Asks the clusters about some routes. It changes nothing. */
record Estate(List<Route> routes, Clusters clusters) {

    /** What the sources tell, which takes a few requests for each route. */
    Snapshot look() {
        return gather(null);
    }

    /** Also what the targets hold, and every group that reads the routes' topics. That may read records. */
    Snapshot survey(Schemas schemas, Supplier<Optional<DryRun>> dryRun) {
        Snapshot facts = gather(new TargetSurvey(routes, clusters, schemas));
        boolean answered = routes.stream().anyMatch(route -> !facts.isCutOff(route));
        return new Snapshot(
                facts.clusters(), facts.routes(), answered ? dryRun.get().orElse(null) : null);
    }

    private Snapshot gather(@Nullable TargetSurvey survey) {
        List<ClusterState> states = ClusterState.of(routes, clusters);
        Map<ControlTopic, ControlTopic.Access> access = new HashMap<>();
        List<Snapshot.RouteFacts> all = new ArrayList<>();
        for (Route route : routes) {
            FleetRoute fleet = null;
            try {
                if (ClusterState.reachable(states, route.from())) {
                    ControlTopic control = ControlTopic.of(clusters.get(route.from()));
                    fleet = FleetRoute.ask(route, control, access.computeIfAbsent(control, ControlTopic::refresh));
                }
                all.add(
                        survey != null && fleet != null && ClusterState.reachable(states, route.to())
                                ? survey.ask(fleet)
                                : new Snapshot.RouteFacts(route, fleet, null, null));
            } catch (KafkaException e) {
                all.add(new Snapshot.RouteFacts(route, fleet, null, clusters.describe(e)));
                // A cluster may just have gone, and each further route would then only time out too.
                states = ClusterState.problems(states).isEmpty() ? ClusterState.of(routes, clusters) : states;
            }
        }
        return new Snapshot(states, all, null);
    }
}
