package dev.twinkafka.route;

import dev.twinkafka.Internal;

/** What a route does when source records were deleted before it copied them. */
@Internal
public enum OnGap {

    /** Report them and read on. */
    CONTINUE,

    /** Report them and hold the partition. */
    BLOCK
}
