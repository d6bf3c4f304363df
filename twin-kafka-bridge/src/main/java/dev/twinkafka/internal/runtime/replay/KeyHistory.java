package dev.twinkafka.internal.runtime.replay;

import static java.util.Objects.requireNonNull;

import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** What one partition holds of some keys: each one's latest record, and whether a replay has been written over it. It does no I/O. */
final class KeyHistory {

    /** @param partition the source partition; -1 for a record that is no copy from the source, which only its time can place */
    record Version(int partition, long offset, long timestamp) {

        boolean isAfter(Version other) {
            return partition >= 0 && partition == other.partition ? offset > other.offset : timestamp > other.timestamp;
        }
    }

    private static final class Key {

        @Nullable
        Version latest;

        /** Where the latest is in the partition; -1 if it has only been sent. */
        long latestAt = -1;

        /** The replayed record that the target has last, if that is not the latest. */
        @Nullable
        Version replayed;

        /** Such a record looks like any other copy. */
        boolean writtenAgain;
    }

    private final Set<Long> wanted;
    private final Map<Long, Key> keys = new HashMap<>();

    KeyHistory(Set<Long> wanted) {
        this.wanted = wanted;
    }

    /** Many partitions share the wanted keys, and each takes memory only for those that it has. */
    private @Nullable Key find(long key) {
        return wanted.contains(key) ? keys.computeIfAbsent(key, first -> new Key()) : null;
    }

    /** A record of the target. */
    void onTarget(long key, Version version, long offset, boolean replayed) {
        Key known = find(key);
        if (known != null) {
            if (known.latest == null || !known.latest.isAfter(version)) {
                known.latest = version;
                known.latestAt = offset;
            }
            known.replayed = replayed || known.writtenAgain ? version : null;
        }
    }

    /** A record of the source, for a route that cannot read its target. A later one may have crossed at any time. */
    void onSource(long key, Version version, long offset) {
        Key known = find(key);
        if (known != null && (known.latest == null || version.isAfter(known.latest))) {
            known.latest = version;
            known.latestAt = offset;
        }
    }

    /** A replayed record is on its way to the target. */
    void replaying(long key, Version version) {
        Key known = requireNonNull(find(key));
        known.replayed = version;
        if (known.latest == null || version.isAfter(known.latest)) {
            known.latest = version;
            known.latestAt = -1;
        }
    }

    boolean supersedes(long key, Version version) {
        Version latest = requireNonNull(find(key)).latest;
        return latest != null && latest.isAfter(version);
    }

    /** The latest records that a replayed one may have come after: their offsets, in order, with their keys. */
    Map<Long, Long> overwritten() {
        Map<Long, Long> overwritten = new TreeMap<>();
        keys.forEach((key, known) -> {
            if (known.replayed != null
                    && known.latest != null
                    && known.latestAt >= 0
                    && known.latest.isAfter(known.replayed)) {
                overwritten.put(known.latestAt, key);
            }
        });
        return overwritten;
    }

    /** The key's latest record has been written again, and may in its turn have come after a yet later one. */
    void writtenAgain(long key) {
        Key known = requireNonNull(keys.get(key));
        known.replayed = known.latest;
        known.writtenAgain = true;
    }
}
