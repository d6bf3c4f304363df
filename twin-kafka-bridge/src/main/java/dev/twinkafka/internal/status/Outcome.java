package dev.twinkafka.internal.status;

import java.util.Locale;

/** What became of a source record. */
public enum Outcome {
    COPIED,
    FILTERED,
    LOOPED,
    DEAD_LETTERED,
    SKIPPED,

    /** A dead letter that a replay left out, because its compacted target has a later record of its key. */
    HELD_BACK;

    String tag() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
}
