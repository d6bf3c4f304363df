package dev.twinkafka.internal.operations;

import dev.twinkafka.internal.problem.Problem;
import dev.twinkafka.internal.route.Route;
import dev.twinkafka.internal.switchover.MoveEntry;
import dev.twinkafka.switchover.Switchover;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The console's picture of a migration. Clusters go by their names in the settings, and not by their aliases.
 *
 * @param names null while they are not known
 * @param unknown why they are not, once a look has failed
 * @param moves the latest first
 * @param survey what takes longer to find; it has no value while that is not known
 */
public record MigrationView(
        @Nullable List<Name> names, @Nullable String unknown, List<Move> moves, Aged<Survey> survey) {

    private static final int MOVES_SHOWN = 20;

    /** What most needs a person comes first. */
    public enum State {
        /** Its active cluster does not answer. */
        STRANDED,
        /** Its active cluster is none of those that are known. */
        LOST,
        MOVING,
        /** No instance runs. */
        STOPPED,
        /** A cluster that it could move to does not answer. */
        NO_STANDBY,
        BLOCKED,
        UNCHECKED,
        /** The check of routes and groups found nothing. Only a dry run also asks its instances. */
        CLEAR
    }

    /**
     * @param on its active cluster
     * @param targets the clusters that it could move to
     * @param moveCount how often it has moved
     * @param obstacles what would stop its move, each with its cure
     * @param together the other names that must move with it
     * @param routes those declared here that copy any of its topics
     */
    public record Name(
            String name,
            @Nullable String on,
            State state,
            List<String> targets,
            long moveCount,
            List<String> obstacles,
            Set<String> together,
            List<Instance> instances,
            Set<String> groups,
            Set<String> reads,
            Set<String> writes,
            List<String> routes) {}

    /** @param behind whether it has yet to follow the last move */
    public record Instance(
            String id,
            String application,
            Switchover.Phase phase,
            boolean behind,
            boolean outdated,
            List<String> problems) {}

    /** @param reply null while it is under way */
    public record Move(
            List<String> names,
            String to,
            Instant time,
            String by,
            boolean forced,
            @Nullable Long heldMillis,
            List<Phase> phases,
            @Nullable Reply reply) {

        static Move of(MoveEntry entry) {
            List<Switchover.Phase> all = List.of(
                    Switchover.Phase.CHECKING,
                    Switchover.Phase.STOPPING_LISTENERS,
                    Switchover.Phase.HOLDING_SENDS,
                    Switchover.Phase.MOVED);
            int at = entry.made()
                    ? all.size() - 1
                    : Math.max(0, all.indexOf(entry.reached().phase()));
            Progress last = entry.outcome() == null
                    ? Progress.NOW
                    : entry.outcome() == Switchover.Outcome.MOVED ? Progress.DONE : Progress.FAILED;
            Progress earlier = entry.forced() ? Progress.SKIPPED : Progress.DONE;
            Progress later = entry.outcome() == null ? Progress.AHEAD : Progress.SKIPPED;
            return new Move(
                    entry.names(),
                    entry.to(),
                    entry.time(),
                    entry.by(),
                    entry.forced(),
                    entry.heldMillis(),
                    IntStream.range(0, all.size())
                            .mapToObj(index ->
                                    new Phase(all.get(index), index < at ? earlier : index == at ? last : later))
                            .toList(),
                    Reply.of(entry));
        }
    }

    public record Phase(Switchover.Phase phase, Progress progress) {}

    public enum Progress {
        DONE,
        NOW,
        AHEAD,
        SKIPPED,
        FAILED
    }

    /**
     * It does no I/O.
     *
     * @param only the name whose moves are wanted; null for all
     */
    static MigrationView of(
            List<ClusterState> clusters,
            List<Route> routes,
            Aged<Names> answer,
            Aged<Snapshot> survey,
            @Nullable String only) {
        Names names = answer.value();
        Aged<Survey> surveyed = survey.map(Survey::of);
        if (names == null || names.refusal() != null) {
            return new MigrationView(null, names == null ? answer.error() : names.refusal(), List.of(), surveyed);
        }
        List<DryRun.Check> checks = Optional.ofNullable(survey.value())
                .map(Snapshot::dryRun)
                .map(DryRun::checks)
                .orElse(List.of());
        return new MigrationView(
                names.all().stream()
                        .map(name -> row(name, names, clusters, routes, checks))
                        .sorted(Comparator.comparing(Name::state))
                        .toList(),
                null,
                (only == null ? names.moves().stream() : names.movesOf(only))
                        .limit(MOVES_SHOWN)
                        .map(Move::of)
                        .toList(),
                surveyed);
    }

    private static Name row(
            Names.Name name, Names names, List<ClusterState> clusters, List<Route> routes, List<DryRun.Check> all) {
        String on = name.place(clusters);
        List<ClusterState> others =
                clusters.stream().filter(cluster -> !cluster.side().equals(on)).toList();
        List<ClusterState> routed = others.stream()
                .filter(cluster -> routes.stream()
                        .anyMatch(route -> route.from().label().equals(on)
                                && route.to().label().equals(cluster.side())))
                .toList();
        List<ClusterState> targets = routed.isEmpty() ? others : routed;
        List<DryRun.Check> checks = all.stream()
                .filter(check ->
                        check.name().equals(name.name()) && check.from().label().equals(on))
                .toList();
        List<String> obstacles = Problem.messages(
                checks.stream().flatMap(check -> check.obstacles().stream()).toList());
        State state;
        if (name.isStranded(clusters) || on == null) {
            state = on == null ? State.LOST : State.STRANDED;
        } else if (names.underWay().anyMatch(move -> move.names().contains(name.name()))) {
            state = State.MOVING;
        } else if (name.instances().isEmpty()) {
            state = State.STOPPED;
        } else if (!targets.stream().allMatch(ClusterState::reachable)) {
            state = State.NO_STANDBY;
        } else {
            state = checks.isEmpty() ? State.UNCHECKED : obstacles.isEmpty() ? State.CLEAR : State.BLOCKED;
        }
        return new Name(
                name.name(),
                on,
                state,
                targets.stream().map(ClusterState::side).toList(),
                name.epoch(),
                state == State.BLOCKED ? obstacles : List.of(),
                name.together(),
                name.instances().stream()
                        .map(member -> new Instance(
                                member.id(),
                                member.application(),
                                member.step().phase(),
                                member.epoch() < name.epoch(),
                                member.outdated(),
                                member.problems()))
                        .toList(),
                name.uses().groups().keySet(),
                name.uses().read(),
                name.uses().written(),
                routes.stream()
                        .filter(route -> name.uses().topics().stream()
                                .anyMatch(route.source().topics()::includes))
                        .map(Route::id)
                        .toList());
    }
}
