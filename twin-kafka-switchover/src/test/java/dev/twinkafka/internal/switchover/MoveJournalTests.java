package dev.twinkafka.internal.switchover;

import static org.assertj.core.api.Assertions.assertThat;

import dev.twinkafka.internal.control.ControlRecord;
import dev.twinkafka.internal.place.Arrival;
import dev.twinkafka.internal.switchover.protocol.Activation;
import dev.twinkafka.internal.switchover.protocol.Member;
import dev.twinkafka.internal.switchover.protocol.Move;
import dev.twinkafka.internal.switchover.protocol.Step;
import dev.twinkafka.internal.switchover.protocol.Uses;
import dev.twinkafka.switchover.Switchover.Outcome;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;

/** What is listed of a move whose command has not told its outcome. */
class MoveJournalTests {

    private static final Instant BEGUN = Instant.ofEpochSecond(1_000);
    private static final Instant OVERDUE = BEGUN.plusSeconds(100);
    private static final MoveEntry OPEN = new MoveEntry(
            List.of("shop"),
            "id",
            "cloud",
            BEGUN,
            OVERDUE,
            "ann",
            false,
            Step.NONE,
            false,
            null,
            null,
            0,
            List.of(),
            List.of());
    private static final ControlRecord BEGINNING = step("CHECK", 1, "command", 30_000, false);

    private static ControlRecord step(String step, Object... value) {
        return ControlRecord.of(Move.KIND, List.of("shop", "id", step), List.of(value));
    }

    private static MoveEntry listed(ControlRecord... onSource) {
        return MoveJournal.of(List.of(List.of(OPEN.toRecord()), List.of(onSource)))
                .get(0);
    }

    private static Census withInstanceIn(long epoch) {
        return new Census(List.of(new Census.Name(
                "shop",
                null,
                1,
                false,
                List.of(new Member("pod", 1, "shop", false, epoch, "", Step.NONE, List.of(), false)),
                Uses.NOTHING,
                Arrival.NONE)));
    }

    @Test
    void itFollowsTheMovesOwnRecords() {
        assertThat(listed(BEGINNING, step("PAUSE", ""))).isEqualTo(OPEN.at(Step.PAUSE, false));
        assertThat(listed(BEGINNING, step("PAUSE", ""), step("OFF", "The command has gone silent.", false)))
                .extracting(MoveEntry::outcome, MoveEntry::reasons)
                .containsExactly(Outcome.CALLED_OFF, List.of("The command has gone silent."));
        assertThat(listed(new Activation(1, false, false, 5, "id", null).toRecord("shop"))
                        .made())
                .isTrue();
    }

    @Test
    void itIsMovedOnlyOnceEveryInstanceHasFollowed() {
        MoveEntry committed = listed(BEGINNING, step("HOLD", ""), step("COMMIT", 5, "", ""));

        assertThat(committed.settled(withInstanceIn(0), BEGUN, true).outcome()).isNull();
        assertThat(committed.settled(withInstanceIn(0), OVERDUE, true).outcome())
                .isEqualTo(Outcome.INCOMPLETE);
        assertThat(committed.settled(withInstanceIn(1), BEGUN, true).outcome()).isEqualTo(Outcome.MOVED);
    }

    @Test
    void anOutcomeOnOneClusterCountsAndADamagedEntryDoesNot() {
        MoveEntry ended = OPEN.ended(Outcome.REFUSED, 2, List.of("One.", "Two."));
        ControlRecord damaged = ControlRecord.of(MoveEntry.KIND, List.of("shop", "other"), List.of("cloud", "soon"));

        assertThat(MoveJournal.of(List.of(List.of(OPEN.toRecord(), damaged), List.of(ended.toRecord()))))
                .containsExactly(ended);
    }

    @Test
    void itIsNotUnderWayWhileTheClusterThatItLeavesIsDead() {
        assertThat(listed().settled(withInstanceIn(0), BEGUN, false))
                .extracting(MoveEntry::outcome, MoveEntry::reached)
                .containsExactly(Outcome.INCOMPLETE, Step.CHECK);
    }
}
