package dev.twinkafka.internal.operations;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import dev.twinkafka.internal.cluster.Cluster;
import dev.twinkafka.internal.cluster.Clusters;
import dev.twinkafka.internal.cluster.admin.AdminCalls;
import dev.twinkafka.internal.cluster.admin.TopicInfo;
import dev.twinkafka.internal.history.MirrorMakerOffsets;
import dev.twinkafka.internal.history.MirrorMakerWatch;
import dev.twinkafka.internal.problem.Problem;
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
        Snapshot snapshot = new Estate(routes, clusters).look();
        Plan plan = new Plan(
                snapshot.clusters(),
                new ArrayList<>(),
                MovePlan.empty(),
                new ArrayList<>(),
                new ArrayList<>(),
                new ArrayList<>());
        for (Problem problem : snapshot.problems()) {
            switch (problem.kind()) {
                case DOWN, OUTAGE, UNKNOWN -> plan.errors.add(problem.message());
                case ABSENT, UNSAFE, PAUSED, THROTTLED, NOTE -> plan.notes.add(problem.message());
                case BEHIND, BLOCKED -> {
                    // The lag is in each row, and a record that blocks is no fault of the plan.
                }
            }
        }
        for (Route route : routes) {
            try {
                snapshot.fleetOf(route)
                        .ifPresent(fleet -> plan.add(fleet.backlog(), clusters, !snapshot.isCutOff(route)));
            } catch (KafkaException e) {
                plan.errors.add("Route " + route.id() + ": " + clusters.describe(e));
            }
        }
        return plan;
    }

    private void add(Backlog backlog, Clusters clusters, boolean targetReachable) {
        Route route = backlog.route();
        Cluster source = clusters.get(route.from());
        Cluster target = clusters.get(route.to());
        SourceView view = backlog.view();
        Map<String, Long> lag = (targetReachable && route.source().start().afterMirrorMaker()
                        ? afterMirrorMaker(backlog, source, target)
                        : backlog)
                .byTopic();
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

        if (!view.excluded().isEmpty()) {
            notes.add("Route " + route.id() + " leaves out " + Printable.list(view.excluded(), ", ", 20));
        }
        if (targetReachable) {
            RouteClusters both = RouteClusters.of(route, clusters);
            blocked.addAll(Problem.messages(both.conflicts(backlog)));
            move.add(both, view, described, notes, blocked);
        }
    }

    private Backlog afterMirrorMaker(Backlog backlog, Cluster source, Cluster target) {
        Route route = backlog.route();
        MirrorMakerOffsets offsets = MirrorMakerOffsets.read(route, source, target);
        Map<TopicPartition, Long> stored = offsets.lastCopied();
        if (!backlog.notBegun().isEmpty()) {
            Set<TopicPartition> partitions = backlog.partitions().keySet();
            notes.add("Route " + route.id() + ": MirrorMaker 2 has stored offsets for "
                    + partitions.stream().filter(stored::containsKey).count() + " of " + partitions.size()
                    + " partitions in " + offsets.topic() + (offsets.exists() ? "" : ", which does not exist"));
        }
        new MirrorMakerWatch(route, source, target)
                .running()
                .ifPresent(warning -> notes.add("Route " + route.id() + ": " + warning));
        return backlog.after(stored);
    }

    public Verdict verdict() {
        return Verdict.of(
                !blocked.isEmpty(), !errors.isEmpty() || !move.missingRights().isEmpty());
    }
}
