package dev.twinkafka.internal.route;

/** How a copy's target partition is chosen. */
public enum Partitioning {

    /** As {@link #PRESERVE} where both topics began with the same count and the key is unchanged, else as {@link #KEY}. */
    AUTO,

    /** The source's partition number. */
    PRESERVE,

    /** By the key's hash; keyless records of one source partition stay together. */
    KEY
}
