package dev.twinkafka.internal.path.buffer;

import dev.twinkafka.internal.checkpoint.CopyState;
import dev.twinkafka.internal.cluster.admin.AdminCalls;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * What the target may have of the records that a lane has yet to settle: those that an earlier owner sent and did not
 * commit, and those whose send got no answer. The poll thread owns it. It does no I/O.
 */
public final class UnsettledCopies {

    /** Looks on the target, in the background. */
    public interface Search {

        /** @param first the lane's next record. The copies of earlier ones do not matter */
        CompletableFuture<FoundCopies> from(Lane lane, TargetRecord first);
    }

    private final Lane lane;
    private boolean enabled;
    private boolean suspected;
    private boolean ended;

    /** Until the lane has written more copies than this, its last one does not set old copies apart from new ones. */
    private long disregardedAt = -1;

    private @Nullable CompletableFuture<FoundCopies> search;

    /** The last record that was not found, and the target offset that the next one must lie beyond to be in order. */
    private @Nullable TargetRecord missing;

    private long placedAt;

    UnsettledCopies(Lane lane) {
        this.lane = lane;
    }

    /** @param looks whether its route looks for them at all */
    public void beginAt(CopyState.Beyond stored, boolean looks) {
        enabled = looks;
        ended = false;
        disregardedAt = -1;
        forget();
        if (stored == CopyState.Beyond.DISREGARDED) {
            disregard();
        } else if (stored == CopyState.Beyond.UNKNOWN) {
            suspect();
        }
    }

    /** The lane goes back on purpose. */
    public void disregard() {
        forget();
        disregardedAt = lane.targetLoss().writes();
    }

    private boolean disregarded() {
        return disregardedAt == lane.targetLoss().writes();
    }

    /** Something has been sent that may or may not have arrived. */
    public void suspect() {
        forget();
        suspected = enabled && !disregarded();
    }

    void forget() {
        if (search != null && !search.cancel(false) && !search.isCompletedExceptionally()) {
            search.join().clear();
        }
        search = null;
        missing = null;
        placedAt = -1;
        suspected = false;
    }

    /** Whether the lane has yet to look for them, or to pass them. */
    public boolean mayLieAhead() {
        if (search != null
                && search.isDone()
                && !search.isCompletedExceptionally()
                && lane.settled() >= search.join().end()) {
            forget();
        }
        return suspected;
    }

    /**
     * Marks the lane's next record as acknowledged if the target has it.
     *
     * @return false until that is known
     * @throws org.apache.kafka.common.KafkaException if the target did not answer. The next call asks again
     */
    public boolean check(TargetRecord next, Search target) {
        next.onDoubt(this);
        if (!suspected || next.sent()) {
            return true;
        }
        CompletableFuture<FoundCopies> asked = search != null ? search : target.from(lane, next);
        search = asked.isCompletedExceptionally() ? null : asked;
        if (!asked.isDone()) {
            return false;
        }
        FoundCopies found = AdminCalls.get(asked);
        if (next.buffered.offset >= found.end()) {
            forget();
            return true;
        }
        placedAt = missing != null && missing.sent() ? Long.MAX_VALUE : placedAt;
        Long place = found.placeOf(next.buffered.offset, next.content());
        // Where the last record of a key wins, one that was written out of turn must not stay the last.
        if (place != null && (place > placedAt || !next.mayBeCompacted())) {
            next.foundAt(place);
            placedAt = Math.max(placedAt, place);
        } else {
            missing = next;
        }
        return true;
    }

    /** The lane sends no more. Returns whether its next owner can be told that there is nothing to look for. */
    public boolean end() {
        ended = enabled && lane.drained() && !mayLieAhead();
        return ended;
    }

    /** What to store with the lane's offset. */
    public CopyState.Beyond toStore() {
        if (disregarded() && lane.checkpointEpoch() == null) {
            return CopyState.Beyond.DISREGARDED;
        }
        return ended ? CopyState.Beyond.NOTHING : CopyState.Beyond.UNKNOWN;
    }
}
