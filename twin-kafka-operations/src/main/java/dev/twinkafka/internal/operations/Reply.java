package dev.twinkafka.internal.operations;

import dev.twinkafka.internal.switchover.MoveEntry;
import dev.twinkafka.internal.switchover.protocol.Step;
import dev.twinkafka.switchover.Switchover;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What became of a request, in the console's words.
 *
 * @param reasons what stopped it, each with its cure
 */
public record Reply(Tone tone, String headline, List<String> reasons, List<String> warnings) {

    /** What is done, or possible, at a cost is a WARN. */
    public enum Tone {
        GOOD,
        WARN,
        BAD
    }

    public static Reply failure(String why) {
        return new Reply(Tone.BAD, "It could not finish.", List.of(why), List.of());
    }

    /** @param to the cluster's alias */
    public static Reply of(Switchover.Result result, String to, boolean dryRun, boolean forced) {
        return of(
                result.outcome(),
                to,
                dryRun,
                forced,
                dryRun ? Boolean.FALSE : null,
                result.instances().size(),
                result.reasons(),
                result.warnings());
    }

    /** Null while it is under way. */
    static @Nullable Reply of(MoveEntry move) {
        // Without a step or a change nothing was begun. After one, a command that stopped may have left either outcome.
        Boolean made = move.made() || move.reached() == Step.NONE ? Boolean.valueOf(move.made()) : null;
        return move.outcome() == null
                ? null
                : of(
                        move.outcome(),
                        move.to(),
                        false,
                        move.forced(),
                        made,
                        move.instances(),
                        move.reasons(),
                        move.warnings());
    }

    /** @param made whether the active cluster was changed; null where that is not known */
    private static Reply of(
            Switchover.Outcome outcome,
            String to,
            boolean dryRun,
            boolean forced,
            @Nullable Boolean made,
            int instances,
            List<String> reasons,
            List<String> warnings) {
        String move = (forced ? "forced " : "") + "move to " + to;
        String refused =
                dryRun ? "Refused. A " + move + " is not possible now." : "Refused. The " + move + " was not begun.";
        String headline = switch (outcome) {
            case MOVED ->
                instances == 0
                        ? "The active cluster was changed to " + to + ". No instance was running."
                        : (forced ? "Forced to " : "Moved to ") + to + ".";
            case ALREADY_ACTIVE -> "The " + to + " cluster is active already.";
            case POSSIBLE ->
                forced
                        ? "A " + move + " is possible, at this cost."
                        : "The dry run found nothing that would stop a " + move + ".";
            case REFUSED -> refused;
            case CALLED_OFF -> "The " + move + " was called off. Everything went on where it was.";
            case INCOMPLETE ->
                made == null
                        ? "The " + move + " has no known outcome."
                        : made
                                ? "The active cluster was changed to " + to + ", and not every instance has followed."
                                : refused;
        };
        Tone tone = switch (outcome) {
            case MOVED, POSSIBLE, ALREADY_ACTIVE -> forced || instances == 0 ? Tone.WARN : Tone.GOOD;
            case REFUSED, CALLED_OFF, INCOMPLETE -> Tone.BAD;
        };
        return new Reply(tone, headline, reasons, warnings);
    }

    public static Reply of(Retiring.Result result, boolean undo) {
        String named = "he " + result.cluster() + " cluster";
        String headline = switch (result.outcome()) {
            case RETIRED ->
                "T" + named + " is retired. Instances let go of it within seconds, and then it can be switched off.";
            case ALREADY_RETIRED -> "T" + named + " is retired already.";
            case UNDONE -> "T" + named + " is no longer retired.";
            case NOT_RETIRED -> "T" + named + " is not retired, so there is nothing to undo.";
            case POSSIBLE ->
                (undo ? "The retirement of t" + named + " can be undone." : "T" + named + " can be retired.")
                        + " Nothing was changed.";
            case REFUSED -> "T" + named + " cannot be retired. Nothing was changed.";
            case INCOMPLETE -> "The answer about t" + named + " is incomplete. Nothing was changed.";
        };
        boolean stopped =
                result.outcome() == Retiring.Outcome.REFUSED || result.outcome() == Retiring.Outcome.INCOMPLETE;
        return new Reply(
                stopped ? Tone.BAD : result.warnings().isEmpty() ? Tone.GOOD : Tone.WARN,
                headline,
                Stream.of(
                                result.errors(),
                                result.reasons(),
                                result.inUseBy().stream()
                                        .map(remnant -> remnant.inWords(100))
                                        .toList())
                        .flatMap(List::stream)
                        .toList(),
                result.warnings());
    }
}
