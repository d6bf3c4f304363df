package dev.twinkafka.internal.operations;

import dev.twinkafka.internal.problem.Problem;
import dev.twinkafka.internal.sync.group.GroupSurvey;
import dev.twinkafka.mirror.GroupPosition;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * How a route's target compares with its source.
 *
 * @param readers the groups that read its topics on the source
 * @param letters null where it has no dead-letter topic
 */
record TargetFacts(
        List<Problem> problems,
        List<Reader> readers,
        @Nullable WaitingLetters letters) {

    /**
     * @param topics those of the route that it reads
     * @param emptyTopics those of the route that hold no record, and in which it so needs no position
     * @param liveOnTarget whether it has members there
     * @param cameFromTarget whether it has no position of its own, only such as group sync brought from there
     * @param positions as group sync would leave them
     */
    record Reader(
            GroupSurvey.Group group,
            List<String> topics,
            Set<String> emptyTopics,
            boolean liveOnTarget,
            boolean cameFromTarget,
            List<GroupPosition> positions) {}
}
