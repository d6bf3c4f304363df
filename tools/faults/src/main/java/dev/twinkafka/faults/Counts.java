package dev.twinkafka.faults;

/** What the checker found for one kind of delivery. */
record Counts(long records, long lost, long repeated, long altered, long reordered) {

    boolean allowedFor(Kind kind) {
        return lost == 0 && altered == 0 && reordered == 0 && (repeated == 0 || kind != Kind.EXACTLY_ONCE);
    }
}
