package dev.twinkafka.internal.sync.group;

import java.util.Map;

/**
 * Where a group belongs in one target partition.
 *
 * @param passed for each source partition, the offset after the last of its records that lies behind the position
 */
record Placement(long position, Map<Integer, Long> passed, Stop stop) {

    /** Why the position is no further on. */
    enum Stop {
        /** The group has read all that the partition holds. */
        AT_END,

        /** At the first record that the group has not read, with none behind it that it has. */
        AT_UNREAD,

        /** As above, but the log's order puts some that it has read behind that one. */
        BEFORE_READ_RECORDS,

        /** Inside MirrorMaker's history, before some records that the group has read or that cannot be matched. */
        UNPROVEN,
        /** MirrorMaker's history lacks a record that the group has not read. */
        HISTORY_LACKS,
        /** A record that is no copy keeps the group from some that it has read. */
        AT_FOREIGN,

        /** At an unread record. What follows has not been looked at, since the group is still moving. */
        MOVING,

        /** The round's share of reading is used up. */
        UNFINISHED,

        /** The position has records behind it that the group has not read. */
        AHEAD;

        /** Whether new records on the target can change nothing. */
        boolean isFinal() {
            return this != AT_END && this != MOVING && this != UNFINISHED;
        }
    }
}
