package dev.twinkafka.internal.operations;

import dev.twinkafka.internal.cluster.settings.ClusterName;
import dev.twinkafka.internal.problem.Problem;
import dev.twinkafka.internal.problem.Subject;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * What the check of a switchover, which is all that its dry run does to groups, finds for the running applications.
 *
 * @param groups those that would move with them
 */
public record DryRun(ClusterName from, ClusterName to, Set<String> groups, List<Problem> obstacles) {

    boolean moves(String group, ClusterName source, ClusterName target) {
        return from.equals(source) && to.equals(target) && groups.contains(group);
    }

    /** A move happens whole, so what is in another's way stops this group too. Its own obstacle comes first. */
    Optional<Problem> obstacleOf(String group) {
        return obstacles.stream()
                .min(Comparator.comparing(obstacle -> !obstacle.subject().equals(new Subject.OfGroup(group))));
    }
}
