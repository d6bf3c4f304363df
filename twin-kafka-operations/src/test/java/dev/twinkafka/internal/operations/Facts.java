package dev.twinkafka.internal.operations;

import dev.twinkafka.internal.cluster.admin.TopicInfo;
import dev.twinkafka.internal.cluster.settings.ClusterName;
import dev.twinkafka.internal.order.RouteOrders;
import dev.twinkafka.internal.problem.Problem;
import dev.twinkafka.internal.problem.Subject;
import dev.twinkafka.internal.route.Route;
import dev.twinkafka.internal.status.Lag;
import dev.twinkafka.internal.sync.group.GroupSurvey;
import dev.twinkafka.internal.topic.SourceView;
import dev.twinkafka.mirror.GroupPosition;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.jspecify.annotations.Nullable;

/** Builds the facts of an estate in which all is well, for tests to spoil. */
final class Facts {

    static final Route OUT = Route.plain(ClusterName.PRIMARY, ClusterName.SECONDARY, "out", List.of("in"));
    static final Route BACK = Route.plain(ClusterName.SECONDARY, ClusterName.PRIMARY, "back", List.of("in"));
    static final TopicPartition PARTITION = new TopicPartition("in", 0);
    static final List<ClusterState> BOTH_UP = List.of(cluster("primary", true), cluster("secondary", true));

    private Facts() {}

    static ClusterState cluster(String name, boolean reachable) {
        return new ClusterState(name, name, name + ":1", reachable, reachable ? null : "no answer");
    }

    static Problem outageOf(ClusterName cluster, String cause) {
        return new Problem(
                Problem.Kind.OUTAGE, new Subject.OfCluster(cluster, cluster.label(), cluster + ":1"), cause, "");
    }

    static FleetRoute fleet(Route route, long position, long end) {
        SourceView view =
                new SourceView(Map.of("in", new TopicInfo("in", new Uuid(1, 1), 1)), Set.of(), Set.of(), Set.of());
        return new FleetRoute(
                new Backlog(route, view, Map.of(), Map.of(PARTITION, new Lag(position, end))),
                new RouteMembers(List.of()),
                RouteOrders.NONE,
                null);
    }

    /** @param reason why group sync does not find it ready, if it does not */
    static TargetFacts.Reader reader(String id, boolean live, boolean liveOnTarget, @Nullable String reason) {
        return new TargetFacts.Reader(
                new GroupSurvey.Group(id, Set.of("in"), Map.of(), live, false),
                List.of("in"),
                Set.of(),
                liveOnTarget,
                false,
                List.of(new GroupPosition(id, "in", "in", 0, 5L, 5L, null, reason == null, reason)));
    }

    static Snapshot.RouteFacts caughtUp(Route route, TargetFacts.Reader... readers) {
        return new Snapshot.RouteFacts(
                route, fleet(route, 10, 10), new TargetFacts(List.of(), List.of(readers), null), null);
    }

    static Aged<Snapshot> fresh(List<ClusterState> clusters, Snapshot.RouteFacts... routes) {
        return new Aged<>(new Snapshot(clusters, List.of(routes), null), 0, null);
    }
}
