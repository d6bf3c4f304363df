package dev.twinkafka.internal.operations.move;

import dev.twinkafka.internal.cluster.Cluster;
import dev.twinkafka.internal.control.ControlTopic;
import dev.twinkafka.internal.operations.DryRun;
import dev.twinkafka.internal.problem.Problem;
import dev.twinkafka.internal.problem.Subject;
import dev.twinkafka.internal.route.Route;
import dev.twinkafka.internal.switchover.Follower;
import dev.twinkafka.internal.switchover.MoveTasks;
import dev.twinkafka.internal.switchover.SwitchoverSettings;
import dev.twinkafka.internal.switchover.protocol.MoveLog;
import dev.twinkafka.internal.switchover.protocol.MoveLogs;
import dev.twinkafka.internal.switchover.protocol.Uses;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.apache.kafka.common.KafkaException;

/** Runs the check of a move for {@code status} and the console. Unlike a dry run it opens no move, so it is in nobody's way. */
final class Rehearsal {

    private static final Duration LOOK = Duration.ofMillis(20);

    private Rehearsal() {}

    /** Empty where no running application has a group, or it is not known which have. */
    static Optional<DryRun> of(Follower follower, List<Route> routes) {
        MoveLogs.Active active = hasLearned(follower) ? follower.active() : null;
        if (active == null) {
            return Optional.empty();
        }
        Uses uses = follower.logs().uses(active.onStandby(), System.nanoTime());
        if (uses.groups().isEmpty()) {
            return Optional.empty();
        }
        Cluster source = follower.settings().cluster(active.onStandby());
        Cluster target = follower.settings().cluster(!active.onStandby());
        List<Problem> obstacles;
        try (MoveWork work = new MoveWork(
                new MoveTasks.Context(
                        source,
                        target,
                        Set.of(follower.settings().name()),
                        "",
                        follower.logs().arrival(),
                        places -> {},
                        () -> false),
                routes)) {
            obstacles = work.obstaclesTo(
                    uses, System.nanoTime() + follower.settings().timeout().toNanos());
        } catch (KafkaException e) {
            obstacles = List.of(
                    Problem.unknown(Subject.REPORTER, "A move could not be checked: " + source.describe(e, target)));
        }
        return Optional.of(new DryRun(
                source.clusterName(), target.clusterName(), uses.groups().keySet(), obstacles));
    }

    /** A command's follower has yet to start. It would make the control topics, which no application has used if they are missing. */
    private static boolean hasLearned(Follower follower) {
        SwitchoverSettings settings = follower.settings();
        try {
            if (!Stream.of(settings.primary(), settings.standby())
                    .allMatch(cluster -> ControlTopic.of(cluster).refresh() == ControlTopic.Access.READ)) {
                return false;
            }
        } catch (KafkaException unanswered) {
            // Its groups are then judged as any other, which is stricter.
            return false;
        }
        follower.start();
        long until = System.nanoTime() + settings.patience().plus(MoveLog.LEASE).toNanos();
        while (!follower.status(List.of()).confirmed() && System.nanoTime() - until < 0) {
            LockSupport.parkNanos(LOOK.toNanos());
        }
        return follower.status(List.of()).confirmed();
    }
}
