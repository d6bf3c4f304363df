package dev.twinkafka.faults;

import java.util.List;
import java.util.Locale;

/** A way of copying. Each bridge process runs one route of each, from the same source topic. */
enum Kind {
    AT_LEAST_ONCE("delivery=at-least-once"),
    EXACTLY_ONCE("delivery=exactly-once"),
    BATCHES("copy=batches"),
    /** With a rule, a handler, schema translation and dead letters. */
    TRANSFORMED("handler=" + Fates.BEAN);

    /** The kinds whose copies equal their source, so that groups are synced and {@code verify} compares. */
    static final List<Kind> MIRRORS = List.of(AT_LEAST_ONCE, EXACTLY_ONCE, BATCHES);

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
