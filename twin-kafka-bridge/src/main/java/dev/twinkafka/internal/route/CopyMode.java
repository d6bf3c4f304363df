package dev.twinkafka.internal.route;

/** What a route moves at a time. */
public enum CopyMode {
    RECORDS,
    /** Compressed batches, whole, wherever that is safe and worth it. */
    BATCHES
}
