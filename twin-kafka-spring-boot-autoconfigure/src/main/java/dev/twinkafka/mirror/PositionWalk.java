package dev.twinkafka.mirror;

import java.util.LinkedHashMap;
import java.util.Map;

/**
 * Moves one group's position along one target partition, past the records that it has read on the
 * source and no further. It is shown every record in order, so it cannot skip one, whatever filters,
 * crashes or other writers have done to the log. It does no I/O.
 */
final class PositionWalk {

    /** More than a crash can repeat in one partition. */
    static final int LOOK_AHEAD = 100_000;

    private final boolean looksAhead;

    /** Each unread record from the first one on, in order of first arrival, with the offset of its last. */
    private final Map<Object, Long> unread = new LinkedHashMap<>();

    private long position;

    private int seenAhead;

    private boolean stopped;

    /** @param looksAhead whether to look past the first unread record for a repeat of it after a crash */
    PositionWalk(long from, boolean looksAhead) {
        this.position = from;
        this.looksAhead = looksAhead;
    }

    /**
     * @param origin equal for repeats of one record, and for no others
     * @param read whether the group has read the record on the source
     */
    void see(long offset, Object origin, boolean read) {
        if (!stopped) {
            stopped = !read;
            position = read ? offset + 1 : offset;
        }
        if (stopped) {
            seenAhead++;
            if (!read) {
                unread.put(origin, offset);
            }
        }
    }

    /** The partition has no more records below this offset. */
    void reachEnd(long end) {
        if (!stopped) {
            position = Math.max(position, end);
        }
    }

    boolean wantsMore() {
        return !stopped || (looksAhead && seenAhead < LOOK_AHEAD);
    }

    boolean stopped() {
        return stopped;
    }

    /** The last offset from which every unread record is still to come, in order. */
    long position() {
        long previous = -1;
        for (long last : unread.values()) {
            if (last < previous) {
                return position;
            }
            previous = last;
        }
        return unread.isEmpty() ? position : unread.values().iterator().next();
    }
}
