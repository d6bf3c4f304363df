package dev.twinkafka.faults;

import java.util.List;

/**
 * What a trial runs.
 *
 * @param mixed whether the source also holds transactions and batches of one record
 * @param groupProtocol the routes' {@code group.protocol}
 * @param copyBack the {@code copy} key of the route that reads the forwarded copies back towards the source
 */
record Workload(
        long seed,
        int recordsPerSecond,
        boolean mixed,
        String groupProtocol,
        String copyBack,
        List<Sabotage> sabotage) {
    static Workload of(long seed, int recordsPerSecond, Sabotage... sabotage) {
        return new Workload(seed, recordsPerSecond, true, "classic", "records", List.of(sabotage));
    }

    /** With offsets that equal the records' numbers. */
    Workload unmixed() {
        return new Workload(seed, recordsPerSecond, false, groupProtocol, copyBack, sabotage);
    }
}
