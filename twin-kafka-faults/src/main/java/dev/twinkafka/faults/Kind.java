package dev.twinkafka.faults;

import java.util.Locale;

/** A kind of delivery. Each bridge process runs one route of each, from the same source topic. */
enum Kind {
    AT_LEAST_ONCE,
    EXACTLY_ONCE;

    /** The name of both this kind's consumer group and its target topic. */
    String nameIn(String trial) {
        return trial + "." + this;
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
}
