package dev.twinkafka.internal.worker;

import dev.twinkafka.internal.cluster.admin.LogPosition;

/** Decides whether a stored position can be one in a partition's log as it is now. It does no I/O. */
final class PositionCheck {

    enum Verdict {
        /** The log leads up to it. */
        VALID,

        /** The partition has had another leader since, which the consumer will ask. */
        TO_VALIDATE,

        /** The log has been cut back, and nothing says where. */
        LOST
    }

    private PositionCheck() {}

    /** @param end the high watermark, with the epoch of the current leader */
    static Verdict of(LogPosition position, LogPosition end) {
        Integer stored = position.leaderEpoch();
        Integer current = end.leaderEpoch();
        if (stored != null && current != null && !stored.equals(current)) {
            // A later epoch than the leader's is from before a restore of the cluster.
            return stored < current ? Verdict.TO_VALIDATE : Verdict.LOST;
        }
        return position.offset() <= end.offset() ? Verdict.VALID : Verdict.LOST;
    }
}
