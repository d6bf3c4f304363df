package dev.twinkafka.internal.operations;

import dev.twinkafka.internal.switchover.MoveEntry;
import dev.twinkafka.internal.switchover.protocol.Member;
import dev.twinkafka.internal.switchover.protocol.Uses;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The switchover's names and their last moves, as the clusters that answer have them.
 *
 * @param moves the latest first
 * @param refusal why the login may not know them, if it may not
 */
record Names(
        List<Name> all, List<MoveEntry> moves, @Nullable String refusal) {

    static final Names NONE = new Names(List.of(), List.of(), null);

    /**
     * @param on its active cluster; null where that is none of those that answered
     * @param together the other names that must move with it
     */
    record Name(String name, @Nullable String on, long epoch, List<Member> instances, Uses uses, Set<String> together) {

        /** Of two clusters, the one that answers has said that it is not the active one. */
        @Nullable
        String place(List<ClusterState> clusters) {
            List<ClusterState> down =
                    clusters.stream().filter(cluster -> !cluster.reachable()).toList();
            return on != null || down.size() != 1 ? on : down.get(0).side();
        }

        boolean isStranded(List<ClusterState> clusters) {
            return clusters.stream()
                    .anyMatch(cluster -> !cluster.reachable() && cluster.side().equals(place(clusters)));
        }
    }

    Stream<MoveEntry> movesOf(String name) {
        return moves.stream().filter(move -> move.names().contains(name));
    }

    Stream<MoveEntry> underWay() {
        return moves.stream().filter(move -> move.outcome() == null);
    }
}
