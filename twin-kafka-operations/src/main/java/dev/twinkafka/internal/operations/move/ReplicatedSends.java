package dev.twinkafka.internal.operations.move;

import dev.twinkafka.internal.switchover.Follower;
import dev.twinkafka.internal.switchover.protocol.MoveLogs;
import dev.twinkafka.internal.sync.Job;
import java.time.Duration;
import java.util.Map;
import org.apache.kafka.common.TopicPartition;

/** Forgets the sends with {@code acks=1} that every replica has, so that no move waits for one whose topic is gone since. */
record ReplicatedSends(Follower follower) implements Job {

    @Override
    public Duration run() {
        MoveLogs.Active active = follower.active();
        Map<TopicPartition, Long> acknowledged = follower.clients().acknowledged();
        if (active != null && !acknowledged.isEmpty()) {
            follower.settings()
                    .cluster(active.onStandby())
                    .writingAdmin()
                    .ends(acknowledged.keySet())
                    .found()
                    .forEach((partition, end) ->
                            follower.clients().replicated(partition, end.offset(), active.onStandby()));
        }
        return Duration.ofSeconds(5);
    }
}
