package dev.twinkafka.internal.operations;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import dev.twinkafka.internal.cluster.Cluster;
import dev.twinkafka.internal.cluster.Clusters;
import dev.twinkafka.internal.cluster.admin.AdminCalls;
import dev.twinkafka.internal.cluster.admin.TopicInfo;
import dev.twinkafka.internal.control.ControlTopic;
import dev.twinkafka.internal.history.DoubtfulTopics;
import dev.twinkafka.internal.history.MirrorMakerOffsets;
import dev.twinkafka.internal.history.MirrorMakerWatch;
import dev.twinkafka.internal.order.RouteOrders;
import dev.twinkafka.internal.route.Destination;
import dev.twinkafka.internal.route.Route;
import dev.twinkafka.internal.support.Printable;
import dev.twinkafka.internal.topic.SourceView;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** What the routes would do. Making it changes nothing. */
public record Plan(
        List<ClusterState> clusters,
        List<Row> topics,
        @JsonUnwrapped MovePlan move,
        List<String> notes,
        List<String> blocked,
        List<String> errors) {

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
                MovePlan.empty(),
                new ArrayList<>(),
                new ArrayList<>(),
                new ArrayList<>(ClusterState.errors(states)));
        for (Route route : routes) {

            try {
                if (ClusterState.reachable(states, route.from())) {
                    plan.add(route, clusters, ClusterState.reachable(states, route.to()));
                }
            } catch (KafkaException e) {
                plan.errors.add("Route " + route.id() + ": " + clusters.describe(e));
            }
        }
        return plan;
    }

    private void add(Route route, Clusters clusters, boolean targetReachable) {
        Cluster source = clusters.get(route.from());
        Cluster target = clusters.get(route.to());
        Backlog backlog = new Backlog(route, source);
        SourceView view = backlog.view();
        RouteOrders.read(ControlTopic.of(source), route)
                .standing()
                .forEach(order -> notes.add("Route " + route.id() + " is " + order));
        if (targetReachable && route.source().start().afterMirrorMaker()) {
            addMirrorMaker(route, source, target, backlog);
        }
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
            DoubtfulTopics.question(route, view, source, target)
                    .ifPresent(question -> blocked.add("Route " + route.id() + ": " + question));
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
            notes.add("Route " + route.id() + " leaves out " + Printable.list(view.excluded(), ", ", 20));
        }
        if (targetReachable) {
            move.add(RouteClusters.of(route, clusters), view, described, notes, blocked);
        }
    }

    private void addMirrorMaker(Route route, Cluster source, Cluster target, Backlog backlog) {
        MirrorMakerOffsets offsets = MirrorMakerOffsets.read(route, source, target);
        Map<TopicPartition, Long> stored = offsets.lastCopied();
        backlog.beginAfter(stored);
        if (backlog.notBegun().isPresent()) {
            List<TopicPartition> partitions =
                    backlog.view().partitions(route.source().partitions());
            notes.add("Route " + route.id() + ": MirrorMaker 2 has stored offsets for "
                    + partitions.stream().filter(stored::containsKey).count() + " of " + partitions.size()
                    + " partitions in " + offsets.topic() + (offsets.exists() ? "" : ", which does not exist"));
        }
        new MirrorMakerWatch(route, source, target)
                .running()
                .ifPresent(warning -> notes.add("Route " + route.id() + ": " + warning));
    }

    public Verdict verdict() {
        return Verdict.of(
                !blocked.isEmpty(), !errors.isEmpty() || !move.missingRights().isEmpty());
    }
}
