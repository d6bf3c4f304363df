package dev.twinkafka.runner;

import static java.util.Objects.requireNonNullElse;

import dev.twinkafka.cluster.Cluster;
import dev.twinkafka.cluster.Clusters;
import dev.twinkafka.mirror.AdminCalls;
import dev.twinkafka.mirror.SourceTopic;
import dev.twinkafka.mirror.SourceView;
import dev.twinkafka.route.Destination;
import dev.twinkafka.route.Route;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.apache.kafka.common.KafkaException;
import org.jspecify.annotations.Nullable;

/** What the routes would do. Making it changes nothing. */
record Plan(
        List<ClusterState> clusters, List<Row> topics, List<String> notes, List<String> blocked, List<String> errors)
        implements Report {

    /**
     * @param target null where each record chooses
     * @param targetState "exists", "will be created", "missing" or "unknown"
     */
    record Row(
            String route,
            String from,
            String topic,
            int partitions,
            @Nullable String target,
            String targetState,
            long lag) {}

    static Plan of(List<Route> routes, Clusters clusters) {
        List<ClusterState> states = ClusterState.of(clusters);
        Plan plan = new Plan(
                states,
                new ArrayList<>(),
                new ArrayList<>(),
                new ArrayList<>(),
                new ArrayList<>(ClusterState.errors(states)));
        for (Route route : routes) {
            Cluster source = clusters.get(route.from());
            try {
                if (states.get(route.from().ordinal()).reachable()) {
                    plan.add(
                            route,
                            source,
                            clusters.get(route.to()),
                            states.get(route.to().ordinal()).reachable());
                }
            } catch (KafkaException e) {
                plan.errors.add("Route " + route.id() + ": " + source.describe(e));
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
                ? AdminCalls.describe(target.writingAdmin(), names)
                : new AdminCalls.Described(Map.of(), Set.of(), Set.of());
        Map<String, SourceTopic> existing = described.found();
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
        for (SourceTopic topic : view.topics().values()) {
            String name = route.fixedTarget(topic.name(), source.alias());
            SourceTopic actual = name == null ? null : existing.get(name);
            topics.add(new Row(
                    route.id(),
                    source.alias(),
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

    @Override
    public String text() {
        Table clusterTable = new Table("CLUSTER", "ADDRESS", "STATE");
        clusters.forEach(cluster -> clusterTable.add(
                cluster.alias(), cluster.bootstrapServers(), cluster.reachable() ? "reachable" : "unreachable"));
        Table topicTable = new Table("ROUTE", "FROM", "TOPIC", "PARTITIONS", "TARGET", "TARGET STATE", "LAG");
        topics.forEach(row -> topicTable.add(
                row.route(),
                row.from(),
                row.topic(),
                row.partitions(),
                requireNonNullElse(row.target(), "(by record)"),
                row.targetState(),
                row.lag()));
        return clusterTable + "\n" + topicTable + Table.remarks(notes) + Table.remarks(blocked) + Table.remarks(errors);
    }

    @Override
    public int exitCode() {
        return !blocked.isEmpty() ? ExitCodes.DATA : errors.isEmpty() ? ExitCodes.OK : ExitCodes.INCOMPLETE;
    }
}
