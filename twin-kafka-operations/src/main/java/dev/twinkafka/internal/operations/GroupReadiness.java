package dev.twinkafka.internal.operations;

import dev.twinkafka.internal.cluster.Cluster;
import dev.twinkafka.internal.provenance.TopicLocation;
import dev.twinkafka.internal.route.Route;
import dev.twinkafka.internal.sync.group.GroupSurvey;
import dev.twinkafka.internal.sync.group.GroupSync;
import dev.twinkafka.internal.sync.group.SyncReport;
import dev.twinkafka.internal.topic.SourceView;
import dev.twinkafka.mirror.GroupPosition;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.kafka.common.KafkaException;
import org.jspecify.annotations.Nullable;

/**
 * Whether one group that reads a route's topics can move to its target.
 *
 * @param reason why it is not ready, with the cure; else anything worth knowing
 */
public record GroupReadiness(
        String route,
        String group,
        State state,
        boolean ready,
        List<String> topics,
        @Nullable String reason) {

    /** Problems first. */
    public enum State {
        NOT_READY,
        READY,
        ON_TARGET,
        IGNORED
    }

    /** The groups of one route, and what kept some from being judged. */
    record Findings(List<GroupReadiness> groups, List<String> warnings, List<String> failures) {}

    /** @throws KafkaException if a cluster does not answer at all */
    static Findings of(RouteClusters both, SourceView view, GroupSurvey survey) {
        Route route = both.route();
        SyncReport report = SyncReport.NONE;
        if (route.syncGroups() != null) {
            try (GroupSync sync = new GroupSync(route, both.onSource(), both.onTarget(), both.targets())) {
                report = sync.inspect(view.topics().values());
            }
        }
        Map<String, List<GroupPosition>> positions =
                report.positions().stream().collect(Collectors.groupingBy(GroupPosition::group));
        List<GroupSurvey.Group> readers = survey.allReadersOf(view.topics().keySet())
                .filter(group -> !group.isRoute() || group.copiesPast(both.target()))
                .toList();
        Set<String> onTarget = liveOn(both.target(), readers);
        long targetCluster = TopicLocation.hash(both.target().identity().orElseThrow());
        List<GroupReadiness> groups = new ArrayList<>();
        for (GroupSurvey.Group group : readers) {
            List<String> topics =
                    group.topics().stream().filter(view.topics()::containsKey).toList();
            List<GroupPosition> its = positions.getOrDefault(group.id(), List.of());
            boolean stayedThere = !route.syncs(group.id())
                    && group.onlyCarriedFrom(targetCluster, view.topics().keySet());
            boolean split = onTarget.contains(group.id()) && group.live() && route.syncs(group.id());
            boolean moved = onTarget.contains(group.id()) && !split;
            String obstacle = split
                    ? "It has members on both clusters, so records are processed twice. Stop those on one"
                    : moved || stayedThere ? null : obstacle(route, group, topics, its);
            State state = moved
                    ? State.ON_TARGET
                    : route.migration().ignores(group.id())
                            ? State.IGNORED
                            : obstacle == null ? State.READY : State.NOT_READY;
            String reason =
                    state == State.NOT_READY ? obstacle : state == State.IGNORED ? null : remark(state, group, its);
            groups.add(new GroupReadiness(
                    route.id(), group.id(), state, state == State.READY || state == State.ON_TARGET, topics, reason));
        }
        return new Findings(groups, report.warnings(), report.failures());
    }

    private static @Nullable String obstacle(
            Route route, GroupSurvey.Group group, List<String> topics, List<GroupPosition> positions) {
        String ignore = "add it to " + route.key("ignore-groups");
        if (group.isRoute()) {
            return "It is a route to a third cluster, which would get no more records. Run a route back or one from the target, and "
                    + ignore;
        }
        if (group.shares()) {
            return "It is a share group, whose position cannot be synced. Let it finish on the source, and " + ignore;
        }
        if (!route.syncs(group.id())) {
            return "It is not synced, so it would lose its place. Add it to " + route.key("sync-groups") + ", or "
                    + ignore;
        }
        Set<String> placed = positions.stream().map(GroupPosition::topic).collect(Collectors.toSet());
        return positions.stream()
                .map(GroupPosition::reason)
                .filter(Objects::nonNull)
                .findFirst()
                .or(() -> topics.stream()
                        .filter(topic -> !placed.contains(topic))
                        .findFirst()
                        .map(topic -> "It reads " + topic
                                + ", and has no offset there that could be synced. Let it commit, or " + ignore))
                .orElse(null);
    }

    private static @Nullable String remark(State state, GroupSurvey.Group group, List<GroupPosition> positions) {
        if (state == State.ON_TARGET) {
            return group.live() ? "It has members on both clusters" : null;
        }
        return positions.stream()
                .map(GroupPosition::note)
                .filter(Objects::nonNull)
                .findFirst()
                .orElse(
                        group.live()
                                ? "It still has members on the source. Stop them before it starts on the target"
                                : null);
    }

    /** One that the login may not see there counts as absent, which makes no group ready. */
    private static Set<String> liveOn(Cluster target, List<GroupSurvey.Group> groups) {
        return target
                .readingAdmin()
                .groups()
                .members(groups.stream().map(GroupSurvey.Group::id).toList())
                .found()
                .entrySet()
                .stream()
                .filter(group -> !group.getValue().isEmpty())
                .map(Map.Entry::getKey)
                .collect(Collectors.toSet());
    }
}
