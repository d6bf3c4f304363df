package dev.twinkafka.faults;

import java.util.BitSet;

/**
 * The records that a change may have taken from the source before a route read them. By partition, they are the numbers
 * from {@code from} up to {@code until}.
 */
record Destroyed(int[] from, int[] until) {

    /**
     * Clears the numbers that the change explains, and returns how many. A route reads in order, so it can only have missed
     * the last of the range.
     */
    int excuse(int partition, BitSet missing) {
        int first = Math.max(from[partition], missing.previousClearBit(until[partition] - 1) + 1);
        missing.clear(first, until[partition]);
        return until[partition] - first;
    }
}
