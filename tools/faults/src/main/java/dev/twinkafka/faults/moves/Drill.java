package dev.twinkafka.faults.moves;

import dev.twinkafka.faults.lab.Time;
import dev.twinkafka.switchover.Switchover;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** Something that goes wrong in a planned move. Each has undone its damage by the time it returns. */
public enum Drill {
    KILL_COMMAND,
    KILL_INSTANCE,
    FREEZE_INSTANCE;

    public static final List<Switchover.Phase> PHASES = List.of(
            Switchover.Phase.CHECKING,
            Switchover.Phase.STOPPING_LISTENERS,
            Switchover.Phase.HOLDING_SENDS,
            Switchover.Phase.MOVED);

    /**
     * Strikes while an instance is in that phase. Returns whether the applications moved.
     *
     * @param role of that instance: front or billing
     */
    public boolean run(Estate estate, Switchover.Phase phase, String role) {
        estate.awaitPossible();
        String to = estate.standby();
        Estate.Instance victim = estate.any(role);
        victim.journal().set(Journal.Slot.LINGER_IN, phase.ordinal() + 1);
        Estate.Instance command = this == KILL_COMMAND ? estate.launch("command", "--to=" + to) : null;
        CompletableFuture<Switchover.Result> result =
                command == null ? estate.switchover().moveTo(to) : null;
        estate.require("the move reaches " + phase, () -> victim.journal().get(Journal.Slot.LINGERING) == 1);
        if (command != null) {
            estate.kill(command);
        } else if (this == KILL_INSTANCE) {
            estate.kill(victim);
        } else {
            victim.process().freeze();
        }
        victim.journal().set(Journal.Slot.LINGERING, 0);
        Switchover.Outcome outcome = result == null ? null : Time.result(result).outcome();
        if (this == KILL_INSTANCE) {
            estate.launch(role).process().awaitOutput(ShopMain.READY);
        } else if (this == FREEZE_INSTANCE) {
            victim.process().thaw();
        }
        return estate.awaitOutcome(to, outcome);
    }
}
