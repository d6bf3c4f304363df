package dev.twinkafka.internal.sync.group;

import static java.util.Objects.requireNonNullElse;

import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Moves one group's position along one target partition, past the records that it has read on the
 * source and no further. It is shown every record in order, so it cannot skip one, whatever filters,
 * crashes or other writers have done to the log. It does no I/O.
 */
final class PositionWalk {

    /** More than a crash can repeat in one partition. */
    static final int LOOK_AHEAD = 100_000;

    /** The same, for large records. */
    static final long LOOK_AHEAD_BYTES = 128L * 1024 * 1024;

    /** How far to look past the first unread record for a repeat of it after a crash. */
    enum LookAhead {
        NONE,

        /** Only whether there is one. This takes no memory, so any number of groups can share a reading. */
        FOR_A_REPEAT,

        /** Where the position may go, for which every unread record is remembered. */
        THROUGH_REPEATS
    }

    private final LookAhead lookAhead;

    /** Each unread record from the first one on, in order of first arrival, with the offset of its last. */
    private final Map<Object, Long> unread = new LinkedHashMap<>();

    private long position;

    private int seenAhead;

    private boolean stopped;

    private @Nullable Object firstUnread;

    private boolean repeated;

    PositionWalk(long from, LookAhead lookAhead) {
        this.position = from;
        this.lookAhead = lookAhead;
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
            repeated |= origin.equals(firstUnread);
            firstUnread = requireNonNullElse(firstUnread, origin);
            if (!read && lookAhead == LookAhead.THROUGH_REPEATS) {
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
        return !stopped || (lookAhead != LookAhead.NONE && seenAhead < LOOK_AHEAD);
    }

    /** Whether the first unread record came again. Otherwise looking through repeats would change nothing. */
    boolean sawRepeat() {
        return repeated;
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
