package dev.twinkafka.runner;

import dev.twinkafka.internal.operations.Verdict;
import dev.twinkafka.internal.operations.move.HandoverRequest;
import dev.twinkafka.internal.operations.move.HandoverResult;
import java.io.PrintWriter;
import java.util.concurrent.TimeUnit;

/** Runs a handover, and shows what it waits for and what became of it. */
final class HandoverReport {

    private static final long LINE_NANOS = TimeUnit.SECONDS.toNanos(10);

    private final PrintWriter progress;
    private long nextLineAt = System.nanoTime();

    HandoverReport(PrintWriter progress) {
        this.progress = progress;
    }

    Report run(Started started, HandoverRequest request) {
        HandoverResult result = request.run(started.clusters(), started.routes(), this::waitsFor);

        Table table = new Table("TOPIC", "PARTITION", "SOURCE", "TARGET", "REPEATS");
        result.partitions()
                .forEach(each -> table.add(
                        each.topic(), each.partition(), each.sourceOffset(), each.targetOffset(), each.repeats()));
        return Report.of(
                result,
                result.inWords() + "\n" + Table.remarks(result.reasons()) + Table.remarks(result.warnings()) + "\n"
                        + table,
                result.outcome() == HandoverResult.Outcome.REFUSED ? Verdict.DATA_PROBLEM : Verdict.OK);
    }

    private void waitsFor(String obstacle) {
        if (System.nanoTime() - nextLineAt >= 0) {
            nextLineAt = System.nanoTime() + LINE_NANOS;
            progress.println("Waiting. " + obstacle);
            progress.flush();
        }
    }
}
