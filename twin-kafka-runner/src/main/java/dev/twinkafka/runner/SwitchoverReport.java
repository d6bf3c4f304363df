package dev.twinkafka.runner;

import dev.twinkafka.internal.config.InvalidSettingException;
import dev.twinkafka.internal.operations.Verdict;
import dev.twinkafka.internal.operations.WrongRequestException;
import dev.twinkafka.internal.operations.move.ApplicationSwitchover;
import dev.twinkafka.switchover.Switchover;
import java.time.Duration;

/** Runs a switchover, and shows what became of it. */
final class SwitchoverReport {

    private SwitchoverReport() {}

    static Report run(Started started, String to, boolean dryRun, boolean force) {
        ApplicationSwitchover switchover = started.context()
                .getBeanProvider(ApplicationSwitchover.class)
                .getIfAvailable(() -> {
                    throw InvalidSettingException.of(
                            "twin-kafka.switchover.name",
                            null,
                            "the command does not know which applications to move",
                            "Set it to the name that they have.");
                });
        try {
            return of(switchover.request(to, dryRun, force).join());
        } catch (IllegalArgumentException e) {
            throw new WrongRequestException("--to: " + e.getMessage());
        }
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
