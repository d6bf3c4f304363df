package dev.twinkafka.internal.switchover;

import dev.twinkafka.internal.support.Printable;
import dev.twinkafka.internal.switchover.protocol.CoordinatorProtocol;
import dev.twinkafka.internal.switchover.protocol.Ending;
import dev.twinkafka.internal.switchover.protocol.Member;
import dev.twinkafka.internal.switchover.protocol.MoveLogs;
import dev.twinkafka.internal.switchover.protocol.Participant;
import dev.twinkafka.internal.switchover.protocol.Step;
import dev.twinkafka.switchover.Switchover;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Puts the ending of a request into words. */
record MoveResults(SwitchoverSettings settings, Presence presence, boolean toStandby) {

    private static final String UNMOVED = "Nothing was moved.";

    Switchover.Result of(Ending ending, Set<CoordinatorProtocol.Remark> remarks, Collection<String> warnings) {
        List<MoveLogs> logs =
                presence.participants().stream().map(Participant::logs).toList();
        return new Switchover.Result(
                outcomeOf(ending),
                settings.label(toStandby),
                logs.stream().mapToLong(each -> each.active().epoch()).max().orElse(0),
                logs.stream()
                        .flatMap(each -> each.instances(each.active().onStandby(), System.nanoTime()).stream())
                        .map(Member::describe)
                        .toList(),
                reasonsFor(ending),
                Stream.concat(remarks.stream().map(this::describe), warnings.stream())
                        .toList(),
                ending instanceof Ending.Arrived arrived ? arrived.sendsHeld() : null);
    }

    private static Switchover.Outcome outcomeOf(Ending ending) {
        if (ending instanceof Ending.Stopped stopped) {
            return stopped.step() == Step.CHECK ? Switchover.Outcome.REFUSED : Switchover.Outcome.CALLED_OFF;
        }
        return ending instanceof Ending.Arrived arrived
                ? arrived.outcome()
                : ending instanceof Ending.Possible ? Switchover.Outcome.POSSIBLE : Switchover.Outcome.INCOMPLETE;
    }

    private List<String> reasonsFor(Ending ending) {
        if (ending instanceof Ending.Stopped stopped) {
            return stopped.reasons();
        } else if (ending instanceof Ending.Unprepared unprepared) {
            return Stream.concat(unprepared.reasons().stream(), Stream.of(UNMOVED))
                    .toList();
        } else if (ending instanceof Ending.Uncertain uncertain) {
            return (uncertain.forced()
                            ? Stream.concat(Stream.ofNullable(presence.silence(toStandby)), Stream.of(UNMOVED))
                            : Stream.concat(
                                    presence.uncertainties().stream(),
                                    Stream.of(
                                            UNMOVED
                                                    + " A planned move needs both clusters; --force is for when the active one is dead.")))
                    .toList();
        } else if (ending instanceof Ending.Unread unread) {
            return List.of(
                    unread.forced()
                            ? "The order could not be read back, so it may or may not stand. Ask again."
                            : "The outcome could not be read from the "
                                    + settings.cluster(!toStandby).alias()
                                    + " cluster. The move is whole or called off: ask again to see which, or use --force if that cluster is dead.");
        } else if (ending instanceof Ending.Straggling straggling) {
            List<String> behind = straggling.instances().stream()
                    .flatMap(member -> straggling.sending()
                            ? member.problems().stream().map(problem -> member.label() + ": " + problem)
                            : Stream.of(member.label() + " did not acknowledge that. See its log."))
                    .toList();
            return List.of(
                    "The " + settings.label(toStandby) + " cluster is active, but " + Printable.list(behind, " ", 10));
        }
        return List.of();
    }

    private String describe(CoordinatorProtocol.Remark remark) {
        return switch (remark) {
            case NO_INSTANCE_RUNS ->
                "No instance with twin-kafka.switchover.name="
                        + presence.participants().stream()
                                .map(Participant::logs)
                                .filter(each -> each.instances(toStandby, System.nanoTime())
                                        .isEmpty())
                                .map(each -> each.primary().name())
                                .collect(Collectors.joining(" or "))
                        + " is running. Those that start will follow.";
            case FORCE_IS_NOT_NEEDED ->
                "The " + settings.cluster(!toStandby).alias()
                        + " cluster answers. Try the move without --force, which strands and repeats nothing.";
        };
    }
}
