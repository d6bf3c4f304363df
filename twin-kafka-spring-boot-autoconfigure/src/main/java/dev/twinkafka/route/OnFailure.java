package dev.twinkafka.route;

import dev.twinkafka.Internal;

/** What becomes of a record that cannot be delivered, on a route with no dead-letter topic. */
@Internal
public enum OnFailure {

    /** Hold its partition and keep trying. */
    BLOCK,

    /** Leave it out, and count it. */
    SKIP
}
