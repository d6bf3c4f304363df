package dev.twinkafka.faults;

import java.util.Locale;

/** A way of copying. Each bridge process runs one route of each, from the same source topic. */
enum Kind {
    AT_LEAST_ONCE("delivery=at-least-once"),
    EXACTLY_ONCE("delivery=exactly-once"),
    BATCHES("copy=batches");

    /** The route key that chooses it. */
    final String setting;

    Kind(String setting) {
        this.setting = setting;
    }

    /** The name of both this kind's consumer group and its target topic. */
    String nameIn(String trial) {
        return trial + "." + this;
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
}
