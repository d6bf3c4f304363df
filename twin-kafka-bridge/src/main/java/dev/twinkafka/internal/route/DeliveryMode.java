package dev.twinkafka.internal.route;

/** How often a record may arrive on the target. */
public enum DeliveryMode {

    /** Never lost; repeated after a crash. */
    AT_LEAST_ONCE,

    /** Seen once by a {@code read_committed} reader of the target. */
    EXACTLY_ONCE
}
