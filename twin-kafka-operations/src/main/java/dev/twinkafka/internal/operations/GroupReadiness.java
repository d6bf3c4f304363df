package dev.twinkafka.internal.operations;

import static java.util.Objects.requireNonNull;

import dev.twinkafka.internal.route.Route;
import dev.twinkafka.internal.sync.group.GroupSurvey;
import dev.twinkafka.mirror.GroupPosition;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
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

    private static final String FINE =
            "It is fine where it runs, and a switchover or a handover will place it. As things stand: ";

    private static final String STILL_RUNS =
            "It still has members on the source. Stop them before it starts on the target";

    /** Problems first. */
    public enum State {
        NOT_READY,
        /** It is fine where it runs. Its position on the target is not exact until it is stopped, or moved. */
        RUNNING,
        READY,
        ON_TARGET,
        IGNORED
    }

    /** It does no I/O. */
    static GroupReadiness of(Route route, TargetFacts.Reader reader, @Nullable DryRun dryRun) {
        GroupSurvey.Group group = reader.group();
        boolean switches = dryRun != null && dryRun.moves(group.id(), route.from(), route.to());
        boolean split = reader.liveOnTarget() && group.live() && route.syncs(group.id());
        if (reader.liveOnTarget() && !split && !switches) {
            return of(route, reader, State.ON_TARGET, group.live() ? "It has members on both clusters" : null);
        }
        if (route.migration().ignores(group.id())) {
            return of(route, reader, State.IGNORED, null);
        }
        if (switches) {
            return requireNonNull(dryRun)
                    .obstacleOf(group.id(), route.from(), route.to())
                    .map(obstacle -> of(
                            route, reader, State.NOT_READY, obstacle.message().replaceFirst("\\.$", "")))
                    .orElseGet(() -> of(
                            route,
                            reader,
                            State.READY,
                            "It moves with its application, by a switchover, which puts it in its exact place"));
        }
        String obstacle = split
                ? "It has members on both clusters, so records are processed twice. Stop those on one"
                : !route.syncs(group.id()) && reader.cameFromTarget() ? null : obstacle(route, reader);
        if (obstacle == null) {
            return of(route, reader, State.READY, remark(reader));
        }
        boolean follows = group.live() && !split && route.syncs(group.id()) && !group.isRoute() && !group.shares();
        return follows
                ? of(route, reader, State.RUNNING, FINE + obstacle)
                : of(route, reader, State.NOT_READY, obstacle);
    }

    /** For a group that runs on the source of a route back: what keeps it from going back is no fault. */
    GroupReadiness asMoved() {
        if (STILL_RUNS.equals(reason)) {
            return new GroupReadiness(route, group, state, ready, topics, "It has moved, and is fine where it runs");
        }
        return state == State.NOT_READY || state == State.RUNNING
                ? new GroupReadiness(
                        route,
                        group,
                        State.RUNNING,
                        false,
                        topics,
                        "It has moved, and is fine where it runs. Only for a move back: "
                                + requireNonNull(reason).replace(FINE, ""))
                : this;
    }

    private static GroupReadiness of(Route route, TargetFacts.Reader reader, State state, @Nullable String reason) {
        return new GroupReadiness(
                route.id(),
                reader.group().id(),
                state,
                state == State.READY || state == State.ON_TARGET,
                reader.topics(),
                reason);
    }

    private static @Nullable String obstacle(Route route, TargetFacts.Reader reader) {
        GroupSurvey.Group group = reader.group();
        List<GroupPosition> positions = reader.positions();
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
                .or(() -> reader.topics().stream()
                        .filter(topic ->
                                !placed.contains(topic) && !reader.emptyTopics().contains(topic))
                        .findFirst()
                        .map(topic -> "It reads " + topic
                                + ", and has no offset there that could be synced. Let it commit, or " + ignore))
                .orElse(null);
    }

    private static @Nullable String remark(TargetFacts.Reader reader) {
        return reader.positions().stream()
                .map(GroupPosition::note)
                .filter(Objects::nonNull)
                .findFirst()
                .orElse(reader.group().live() ? STILL_RUNS : null);
    }
}
