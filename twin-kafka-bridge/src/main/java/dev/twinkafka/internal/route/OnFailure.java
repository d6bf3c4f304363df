package dev.twinkafka.internal.route;

/** What becomes of a record that cannot be delivered, on a route with no dead-letter topic. */
public enum OnFailure {

    /** Hold its partition and keep trying. */
    BLOCK,

    /** Leave it out, and count it. */
    SKIP
}
