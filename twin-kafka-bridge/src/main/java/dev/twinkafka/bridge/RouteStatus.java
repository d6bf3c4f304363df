package dev.twinkafka.bridge;

import dev.twinkafka.mirror.GroupPosition;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One route as this instance of the application sees it at one moment.
 *
 * @param lag source offsets not yet delivered, over the partitions that this instance holds; -1 while that is not known
 * @param problems why the route, or some of its partitions, do not move
 * @param notices what is worth knowing although it stops nothing
 * @param groups the positions of synced consumer groups
 * @param replay the latest replay of dead letters, if there was one
 * @param lagAge how long ago the source told its end offsets; null while the lag is not known
 * @param fromCluster the name of the cluster that it reads
 * @param toCluster the name of the cluster that it writes
 * @param waitingForClusters the names of the clusters whose outage is among the problems
 * @param groupsOnBothClusters the synced groups that have members on both, and so process records twice
 */
public record RouteStatus(
        String id,
        State state,

        String group,
        List<String> topics,
        long lag,
        Counts counts,
        List<String> problems,

        List<String> notices,
        @Nullable LastError lastError,
        List<Partition> partitions,
        List<GroupPosition> groups,
        @Nullable ReplayStatus replay,
        @Nullable Duration lagAge,
        String fromCluster,
        String toCluster,
        Set<String> waitingForClusters,
        List<String> groupsOnBothClusters) {

    /** Whether a route moves, and if not, who can change that. */
    public enum State {
        /** It has not yet reached both clusters, joined its group and checked its positions. */
        STARTING,
        /** Records move. */
        RUNNING,
        /** A cluster or a registry is down or refusing; the route resumes unaided. */
        WAITING,
        /** A partition is held by something that a person must put right. */
        BLOCKED,
        /** An operator paused it. */
        PAUSED,
        /** The application has not started it, or has stopped it. */
        STOPPED
    }

    /**
     * Totals since the application started; the first five count source records.
     *
     * @param heldBack dead letters that a replay left out, because a later record of their key had been delivered
     */
    public record Counts(
            long copied,
            long filtered,
            long looped,
            long deadLettered,
            long skipped,
            long missing,
            long errors,
            long bytes,
            long heldBack) {}

    /** The latest failure, which may be over. */
    public record LastError(Instant time, String message) {}

    /**
     * One source partition.
     *
     * @param position every record below this offset is delivered; -1 until it is known
     * @param lag -1 while it is not known
     */
    public record Partition(
            String topic,
            int partition,
            long position,
            long lag,
            @Nullable String problem) {}

    /**
     * A replay of dead letters.
     *
     * @param read how many of the route's dead letters it has read
     * @param problem why it does not move, or why it ended early
     * @param heldBack how many of them it left out, because a later record of their key had been delivered
     */
    public record ReplayStatus(
            boolean running, long read, @Nullable String problem, long heldBack) {}
}
