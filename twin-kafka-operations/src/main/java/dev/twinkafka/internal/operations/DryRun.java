package dev.twinkafka.internal.operations;

import dev.twinkafka.internal.cluster.settings.ClusterName;
import dev.twinkafka.internal.problem.Problem;
import dev.twinkafka.internal.problem.Subject;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** What the check of a switchover, which is all that its dry run does to groups, finds for each name that runs. */
public record DryRun(List<Check> checks) {

    /** @param groups those that would move with it */
    public record Check(String name, ClusterName from, ClusterName to, Set<String> groups, List<Problem> obstacles) {}

    private Stream<Check> of(String group, ClusterName source, ClusterName target) {
        return checks.stream()
                .filter(check -> check.from().equals(source)
                        && check.to().equals(target)
                        && check.groups().contains(group));
    }

    boolean moves(String group, ClusterName source, ClusterName target) {
        return of(group, source, target).findAny().isPresent();
    }

    /** A move happens whole, so what is in another's way stops this group too. Its own obstacle comes first. */
    Optional<Problem> obstacleOf(String group, ClusterName source, ClusterName target) {
        return of(group, source, target)
                .flatMap(check -> check.obstacles().stream())
                .min(Comparator.comparing(obstacle -> !obstacle.subject().equals(new Subject.OfGroup(group))));
    }

    List<Problem> obstacles() {
        return checks.stream().flatMap(check -> check.obstacles().stream()).toList();
    }
}
