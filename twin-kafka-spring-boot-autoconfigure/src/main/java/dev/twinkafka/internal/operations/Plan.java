package dev.twinkafka.internal.operations;

import dev.twinkafka.internal.cluster.Cluster;
import dev.twinkafka.internal.cluster.Clusters;
import dev.twinkafka.internal.cluster.admin.AdminCalls;
import dev.twinkafka.internal.cluster.admin.TopicInfo;
import dev.twinkafka.internal.route.Destination;
import dev.twinkafka.internal.route.Route;
import dev.twinkafka.internal.topic.SourceView;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.apache.kafka.common.KafkaException;
import org.jspecify.annotations.Nullable;

/** What the routes would do. Making it changes nothing. */
public record Plan(
        List<ClusterState> clusters, List<Row> topics, List<String> notes, List<String> blocked, List<String> errors) {

    /**
     * @param target null where each record chooses
     * @param targetState "exists", "will be created", "missing" or "unknown"
     */
    public record Row(
            String route,
            String from,
            String to,
            String topic,
            int partitions,
            @Nullable String target,
            String targetState,
            long lag) {}

    public static Plan of(List<Route> routes, Clusters clusters) {
        List<ClusterState> states = ClusterState.of(routes, clusters);
        Plan plan = new Plan(
                states,
                new ArrayList<>(),
                new ArrayList<>(),
                new ArrayList<>(),
                new ArrayList<>(ClusterState.errors(states)));
        for (Route route : routes) {
            Cluster source = clusters.get(route.from());
            try {
                if (ClusterState.reachable(states, route.from())) {
                    plan.add(route, source, clusters.get(route.to()), ClusterState.reachable(states, route.to()));
                }
            } catch (KafkaException e) {
                plan.errors.add("Route " + route.id() + ": " + clusters.describe(e));
            }
        }
        return plan;
    }

    private void add(Route route, Cluster source, Cluster target, boolean targetReachable) {
        Backlog backlog = new Backlog(route, source);
        SourceView view = backlog.view();
        Map<String, Long> lag = backlog.lag();
        List<String> names = view.topics().keySet().stream()
                .map(topic -> route.fixedTarget(topic, source.alias()))
                .filter(Objects::nonNull)
                .toList();
        AdminCalls.Described described = targetReachable
                ? target.writingAdmin().describe(names)
                : new AdminCalls.Described(Map.of(), Set.of(), Set.of());
        Map<String, TopicInfo> existing = described.found();
        described
                .denied()
                .forEach(name -> errors.add("Route " + route.id() + " is not authorized to write the topic " + name));
        if (targetReachable) {
            backlog.conflict(target).ifPresent(blocked::add);
        }
        backlog.overrun()
                .forEach(
                        partition -> notes.add(
                                "Route " + route.id() + ": " + partition
                                        + " ends before the route's position, as after a truncation, so its lag is more than is shown"));
        Destination destination = route.fixedDestination();
        String ifAbsent = destination != null && destination.mayCreate(false) && target.createsTopics()
                ? "will be created"
                : "missing";
        for (TopicInfo topic : view.topics().values()) {
            String name = route.fixedTarget(topic.name(), source.alias());
            TopicInfo actual = name == null ? null : existing.get(name);
            topics.add(new Row(
                    route.id(),
                    source.alias(),
                    target.alias(),
                    topic.name(),
                    topic.partitionCount(),
                    name,
                    name == null || !targetReachable || described.denied().contains(name)
                            ? "unknown"
                            : actual != null ? "exists" : ifAbsent,
                    lag.getOrDefault(topic.name(), 0L)));
            if (actual != null && actual.partitionCount() != topic.partitionCount()) {
                notes.add("Route " + route.id() + ": " + name + " has " + actual.partitionCount()
                        + " partitions, and its source " + topic.partitionCount());
            }
        }
        if (view.topics().isEmpty() || !view.missing().isEmpty()) {
            notes.add("Route " + route.id() + ": nothing on the source matches "
                    + (view.missing().isEmpty() ? route.source().topics() : String.join(", ", view.missing())));
        }
        if (!view.excluded().isEmpty()) {
            notes.add("Route " + route.id() + " leaves out " + String.join(", ", view.excluded()));
        }
    }

    public Verdict verdict() {
        return Verdict.of(!blocked.isEmpty(), !errors.isEmpty());
    }
}
