package dev.twinkafka.internal.route;

/** What a route does when source records were deleted before it copied them. */
public enum OnGap {

    /** Report them and read on. */
    CONTINUE,

    /** Report them and hold the partition. */
    BLOCK
}
