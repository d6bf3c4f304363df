package dev.twinkafka.internal.operations.verify;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Compares each key's last record in one source partition with its last copy, which is all that a compacted topic
 * promises. Show it the source first. It holds one slice of the keys, in a table of bounded size, and does no I/O.
 */
final class LastValues {

    private static final int SLOT_BYTES = 3 * Long.BYTES + Integer.BYTES;

    private enum State {
        /** No copy of the key has been seen. */
        UNCOPIED,

        /** The source's last record is a tombstone, and the target has nothing else. */
        DELETED,
        EQUAL,

        /** The last copy is of an earlier record. */
        STALE,

        /** The last copy is of an earlier record, and came after the right one. */
        OVERWRITTEN,

        /** The source no longer has the key, and the target's last copy gives it a value. */
        UNDELETED,

        /** The key has since been written on the other side, or beyond the end that is compared. */
        NOT_COMPARED
    }

    /** The keys whose hashes leave this remainder. */
    record Slice(int remainder, int of) {

        static final Slice ALL = new Slice(0, 1);

        List<Slice> halves() {
            return List.of(new Slice(remainder, 2 * of), new Slice(remainder + of, 2 * of));
        }
    }

    private final Slice slice;

    private final long maxSlots;

    private long[] keys = new long[1024];

    private long[] offsets = new long[keys.length];

    private long[] contents = new long[keys.length];

    private @Nullable State[] states = new State[keys.length];

    private int size;

    private boolean overflowed;

    LastValues(Slice slice, long maxBytes) {
        this.slice = slice;
        this.maxSlots = maxBytes / SLOT_BYTES;
    }

    /** Whether the slice has too many keys, so that its halves must be compared in its place. */
    boolean overflowed() {
        return overflowed;
    }

    /** @param looped whether the record came from the target, and so has no copy there */
    void onSource(long key, long offset, long content, boolean tombstone, boolean looped) {
        int slot = slotFor(key);
        if (slot >= 0) {
            offsets[slot] = offset;
            contents[slot] = content;
            states[slot] = looped ? State.NOT_COMPARED : tombstone ? State.DELETED : State.UNCOPIED;
        }
    }

    /**
     * @param offset the copy's source offset
     * @param sourceBeginning records below it have expired on the source, which says nothing of their keys
     */
    void onTarget(long key, long offset, long content, boolean tombstone, long sourceBeginning, long sourceEnd) {
        int slot = slotFor(key);
        if (slot < 0 || states[slot] == State.NOT_COMPARED) {
            return;
        }
        State before = states[slot];
        if (offset >= sourceEnd) {
            states[slot] = State.NOT_COMPARED;
        } else if (before == null || offsets[slot] < 0) {
            offsets[slot] = -1 - offset;
            states[slot] = tombstone || offset < sourceBeginning ? State.DELETED : State.UNDELETED;
        } else if (offset == offsets[slot] || content == contents[slot]) {
            // Whether the copy at that offset is equal is for the comparison of each record to say.
            states[slot] = State.EQUAL;
        } else {
            states[slot] = before == State.EQUAL || before == State.OVERWRITTEN || offset > offsets[slot]
                    ? State.OVERWRITTEN
                    : State.STALE;
        }
    }

    void report(int partition, Discrepancies found) {
        for (int slot = 0; slot < keys.length; slot++) {
            State state = states[slot];
            if (state == State.UNCOPIED || state == State.STALE) {
                found.missing(partition, offsets[slot]);
            } else if (state == State.OVERWRITTEN) {
                found.differs(partition, offsets[slot], "is its key's last record, and the target's last is another");
            } else if (state == State.UNDELETED) {
                found.differs(
                        partition,
                        -1 - offsets[slot],
                        "has a key that the source has deleted and the target still holds");
            }
        }
    }

    /** The key's slot, which is claimed for it if it is new; -1 if it belongs to another slice or there is no room. */
    private int slotFor(long key) {
        if (overflowed || Math.floorMod(key >>> Integer.SIZE, slice.of()) != slice.remainder()) {
            return -1;
        }
        int slot = find(key);
        if (states[slot] == null) {
            if (++size > keys.length / 4 * 3) {
                grow();
                slot = find(key);
            }
            keys[slot] = key;
        }
        return overflowed ? -1 : slot;
    }

    private int find(long key) {
        int slot = (int) key & (keys.length - 1);
        while (states[slot] != null && keys[slot] != key) {
            slot = (slot + 1) & (keys.length - 1);
        }
        return slot;
    }

    private void grow() {
        overflowed = 2L * keys.length > maxSlots;
        if (overflowed) {
            return;
        }
        long[] oldKeys = keys;
        long[] oldOffsets = offsets;
        long[] oldContents = contents;
        @Nullable State[] oldStates = states;
        keys = new long[2 * oldKeys.length];
        offsets = new long[keys.length];
        contents = new long[keys.length];
        states = new State[keys.length];
        for (int old = 0; old < oldKeys.length; old++) {
            if (oldStates[old] != null) {
                int slot = find(oldKeys[old]);
                keys[slot] = oldKeys[old];
                offsets[slot] = oldOffsets[old];
                contents[slot] = oldContents[old];
                states[slot] = oldStates[old];
            }
        }
    }
}
