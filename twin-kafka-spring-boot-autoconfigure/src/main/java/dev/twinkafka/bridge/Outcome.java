package dev.twinkafka.bridge;

import java.util.Locale;

/** What became of a source record. */
enum Outcome {
    COPIED,
    FILTERED,
    LOOPED,
    DEAD_LETTERED,
    SKIPPED;

    String tag() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
}
