package dev.twinkafka.runner;

import dev.twinkafka.internal.autoconfigure.switchover.SwitchoverKeys;
import dev.twinkafka.internal.operations.Verdict;
import dev.twinkafka.switchover.Switchover;
import java.time.Duration;
import java.util.List;

/** Runs a switchover, and shows what became of it. */
final class SwitchoverReport {

    private SwitchoverReport() {}

    static Report run(Started started, List<String> names, String to, boolean dryRun, boolean force) {
        return of(SwitchoverKeys.requests(started.context())
                .get()
                .givenBy(Started.user())
                .run(names, to, dryRun, force));
    }

    private static Report of(Switchover.Result result) {
        Duration held = result.sendsHeld();
        String answer = switch (result.outcome()) {
            case MOVED ->
                "Moved to the " + result.to() + " cluster."
                        + (held == null ? "" : " Sends were held for " + held.toMillis() + " ms at most.");
            case ALREADY_ACTIVE -> "The " + result.to() + " cluster is active already.";
            case POSSIBLE -> "Nothing would stop a move to the " + result.to() + " cluster. Nothing was moved.";
            case REFUSED -> "A move to the " + result.to() + " cluster is refused. Nothing was stopped.";
            case CALLED_OFF ->
                "The move to the " + result.to() + " cluster was called off. Everything goes on where it was.";
            case INCOMPLETE -> "The move to the " + result.to() + " cluster could not be completed.";
        };
        Table instances = new Table("APPLICATION", "INSTANCE", "EPOCH");
        result.instances().forEach(instance -> instances.add(instance.application(), instance.id(), instance.epoch()));
        return Report.of(
                result,
                answer + "\n" + Table.remarks(result.reasons()) + Table.remarks(result.warnings()) + "\n" + instances,
                switch (result.outcome()) {
                    case MOVED, ALREADY_ACTIVE, POSSIBLE -> Verdict.OK;
                    case REFUSED, CALLED_OFF -> Verdict.DATA_PROBLEM;
                    case INCOMPLETE -> Verdict.INCOMPLETE;
                });
    }
}
