package dev.twinkafka.benchmark;

import java.time.Duration;
import java.util.List;

/** A piece of work, and who is measured on it. */
enum Scenario {
    PLAIN("1 KiB records", new Backlog("plain", 1024, 6, 12_000_000), Contender.values()),
    SMALL("100 B records", new Backlog("small", 100, 6, 36_000_000), Contender.TWIN, Contender.MM2_TUNED),
    DISTANT(
            "40 ms round trip",
            PLAIN.backlog,
            Contender.TWIN,
            Contender.TWIN_BATCHES,
            Contender.MM2_DEFAULT,
            Contender.MM2_TUNED),
    DISTANT_OLD(
            "Old records, 40 ms round trip",
            new Backlog("old", 1024, 6, 9_000_000, 64 * 1024, Duration.ofDays(2)),
            Contender.TWIN),
    SMALL_BATCHES(
            "16 KiB batches",
            new Backlog("sixteen", 1024, 6, 9_000_000, 16 * 1024, Duration.ZERO),
            Contender.TWIN_BATCHES,
            Contender.MM2_TUNED),
    SINGLE_RECORDS(
            "One record to a batch",
            new Backlog("single", 1024, 60, 4_000_000, 0, Duration.ZERO),
            Contender.TWIN,
            Contender.TWIN_BATCHES),
    REPLICATED(
            "A target with three replicas",
            new Backlog("replicated", 1024, 6, 6_000_000),
            Contender.TWIN_BATCHES,
            Contender.MM2_TUNED),
    SHORT_BACKLOG(
            "A tenth of the backlog",
            new Backlog("short", 1024, 6, PLAIN.backlog.records() / 10),
            Contender.TWIN,
            Contender.TWIN_JAR),
    PARTITIONS_100("100 partitions", new Backlog("hundred", 1024, 100, 9_000_000), Contender.TWIN),
    PARTITIONS_1000("1,000 partitions", new Backlog("thousand", 1024, 1000, 9_000_000), Contender.TWIN),
    LATENCY("2,000 records/s", new Backlog("live", 1024, 6, 0), Contender.TWIN, Contender.MM2_DEFAULT),
    IDLE("50 idle routes", new Backlog("idle", 1024, 1, 0), Contender.TWIN);

    /** Scenarios that share a backlog or are compared with each other, so that their runs take turns. */
    static final List<List<Scenario>> GROUPS = List.of(
            List.of(PLAIN, DISTANT, DISTANT_OLD, SHORT_BACKLOG),
            List.of(SMALL_BATCHES),
            List.of(SINGLE_RECORDS),
            List.of(REPLICATED),
            List.of(SMALL),
            List.of(PARTITIONS_100, PARTITIONS_1000),
            List.of(LATENCY),
            List.of(IDLE));

    final String label;

    final Backlog backlog;

    final List<Contender> contenders;

    Scenario(String label, Backlog backlog, Contender... contenders) {
        this.label = label;
        this.backlog = backlog;
        this.contenders = List.of(contenders);
    }

    /** Runs that do not count. The first after a fill is slow, and three new brokers compile their code for minutes. */
    int warmUps() {
        return switch (this) {
            case REPLICATED -> 4;
            case DISTANT, SHORT_BACKLOG, LATENCY, IDLE -> 0;
            default -> 1;
        };
    }

    /** Those whose targets are within one round's spread get more rounds. */
    int rounds(int usual) {
        boolean close = this == PLAIN || this == PARTITIONS_100 || this == PARTITIONS_1000;
        return close && usual > 1 ? 2 * usual + 1 : usual;
    }

    boolean isDistant() {
        return this == DISTANT || this == DISTANT_OLD;
    }
}
