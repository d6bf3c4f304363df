package dev.twinkafka.internal.path.buffer;

import dev.twinkafka.internal.cluster.admin.LogPosition;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;

/** The leader epochs of the stretch of one source partition that is in memory. It does no I/O. */
final class LeaderEpochs {

    /** From each offset on, a position has this epoch. */
    private final NavigableMap<Long, Optional<Integer>> since = new TreeMap<>();

    private Optional<Integer> latest = Optional.empty();

    void beginAt(LogPosition position) {
        since.clear();
        latest = Optional.ofNullable(position.leaderEpoch());
        since.put(position.offset(), latest);
    }

    /** Notes that all below an offset is read, and the epoch of the last of it. */
    void readUpTo(long offset, Optional<Integer> epoch) {
        if (!epoch.equals(latest)) {
            latest = epoch;
            since.put(offset, epoch);
        }
    }

    /** What lies beyond an offset will be read again. */
    void rewindTo(long offset) {
        since.tailMap(offset, false).clear();
        latest = Optional.ofNullable(at(offset).leaderEpoch());
    }

    LogPosition at(long offset) {
        Map.Entry<Long, Optional<Integer>> entry = since.floorEntry(offset);
        return new LogPosition(offset, entry == null ? null : entry.getValue().orElse(null));
    }
}
