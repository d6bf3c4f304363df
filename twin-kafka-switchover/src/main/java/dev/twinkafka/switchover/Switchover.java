package dev.twinkafka.switchover;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Shows which cluster the application's plain Kafka beans use, and moves them. It is a bean once
 * {@code twin-kafka.switchover.name} is set. A move takes along every running instance of every application with that
 * name. Each method that takes a cluster throws {@code IllegalArgumentException} unless it is the primary or the standby.
 */
public interface Switchover {

    /** What this instance knows now. */
    Status status();

    /** Begins a planned move, which happens whole or is called off. Do not wait for it in a listener or a transaction. */
    CompletableFuture<Result> moveTo(String cluster);

    /** Makes every check of a planned move, and moves nothing. */
    CompletableFuture<Result> dryRun(String cluster);

    /** Moves without the cluster that is active, which is for when that is dead. Records may be stranded or read again. */
    CompletableFuture<Result> force(String cluster);

    /** How far a move has come on one instance. */
    enum Phase {
        /** It has yet to learn the active cluster, and neither sends nor listens. */
        LEARNING,
        /** No move is under way. */
        IDLE,
        /** It checks its login and rights on the other cluster, and works on. */
        CHECKING,
        /** Its listeners are stopping or stopped. */
        STOPPING_LISTENERS,
        /** Its sends and new transactions wait too. */
        HOLDING_SENDS,
        /** Only in an event: sends go to the new cluster, and listeners are about to start there. */
        MOVED,
        /** Only in an event: all goes on where it was. */
        CALLED_OFF
    }

    /**
     * The switchover as one instance sees it.
     *
     * @param activeCluster null until it is first learned
     * @param epoch the number of moves so far
     * @param confirmed whether both clusters have answered lately, so that no later move can be unknown
     * @param instances those of all applications with this name that have been heard lately
     * @param lastCallOff why the latest move was called off, if it was
     * @param warnings a cluster that does not answer, or a group that runs on both
     */
    record Status(
            String name,
            @Nullable String activeCluster,
            @Nullable String standbyCluster,
            long epoch,
            boolean confirmed,
            Phase phase,
            List<Instance> instances,
            @Nullable String lastCallOff,
            List<String> warnings) {}

    /**
     * One running instance.
     *
     * @param phase the last that it has completed
     */
    record Instance(String id, String application, long epoch, Phase phase) {}

    /** What became of a request. */
    enum Outcome {
        /** Every running instance uses the new cluster. */
        MOVED,
        /** That cluster was active already. */
        ALREADY_ACTIVE,
        /** A dry run found nothing that would stop the move. */
        POSSIBLE,
        /** A check failed, before anything was stopped. */
        REFUSED,
        /** It began and was called off. Everything goes on where it was. */
        CALLED_OFF,
        /** A cluster or an instance did not answer. The reasons say whether the move was made. */
        INCOMPLETE
    }

    /**
     * The end of a request.
     *
     * @param reasons what stopped it, each with its cure
     * @param sendsHeld from the order to hold sends until every instance had let them go; null if none were held
     */
    record Result(
            Outcome outcome,
            String to,
            long epoch,
            List<Instance> instances,
            List<String> reasons,
            List<String> warnings,
            @Nullable Duration sendsHeld) {}
}
