package dev.twinkafka.internal.operations;

import static dev.twinkafka.internal.operations.Facts.BACK;
import static dev.twinkafka.internal.operations.Facts.BOTH_UP;
import static dev.twinkafka.internal.operations.Facts.OUT;
import static dev.twinkafka.internal.operations.Facts.caughtUp;
import static dev.twinkafka.internal.operations.Facts.cluster;
import static dev.twinkafka.internal.operations.Facts.reader;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.twinkafka.internal.cluster.settings.ClusterName;
import dev.twinkafka.internal.problem.Problem;
import dev.twinkafka.internal.support.Waits;
import dev.twinkafka.internal.switchover.MoveEntry;
import dev.twinkafka.internal.switchover.protocol.Member;
import dev.twinkafka.internal.switchover.protocol.Step;
import dev.twinkafka.internal.switchover.protocol.Uses;
import dev.twinkafka.switchover.Switchover;
import dev.twinkafka.switchover.Switchover.Outcome;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MigrationTests {

    private static final List<Member> ONE =
            List.of(new Member("pod", 1, "shop", false, 0, "", Step.NONE, List.of(), false));
    private static final Aged<Snapshot> NO_SURVEY = new Aged<>(null, -1, null);

    private static MigrationView.Name row(
            List<ClusterState> clusters,
            @Nullable String on,
            List<Member> instances,
            Aged<Snapshot> survey,
            MoveEntry... moves) {
        Names names = new Names(
                List.of(new Names.Name("shop", on, 0, instances, Uses.NOTHING, Set.of())), List.of(moves), null);
        return requireNonNull(MigrationView.of(clusters, List.of(OUT, BACK), new Aged<>(names, 0, null), survey, null)
                        .names())
                .get(0);
    }

    private static Aged<Snapshot> checked(Problem... obstacles) {
        return new Aged<>(
                new Snapshot(
                        BOTH_UP,
                        List.of(),
                        new DryRun(List.of(new DryRun.Check(
                                "shop", ClusterName.PRIMARY, ClusterName.SECONDARY, Set.of(), List.of(obstacles))))),
                0,
                null);
    }

    private static MoveEntry move(
            boolean forced, Step reached, boolean made, @Nullable Outcome outcome, int instances) {
        return new MoveEntry(
                List.of("shop"),
                "id",
                "cloud",
                Instant.EPOCH,
                Instant.EPOCH,
                "ann",
                forced,
                reached,
                made,
                outcome,
                null,
                instances,
                List.of(),
                List.of());
    }

    @Test
    void deadActiveClusterIsToldFromDeadStandby() {
        MigrationView.Name stranded =
                row(List.of(cluster("primary", false), cluster("secondary", true)), null, ONE, checked());

        assertThat(stranded)
                .extracting(MigrationView.Name::state, MigrationView.Name::on, MigrationView.Name::targets)
                .containsExactly(MigrationView.State.STRANDED, "primary", List.of("secondary"));
        assertThat(row(List.of(cluster("primary", true), cluster("secondary", false)), "primary", ONE, checked())
                        .state())
                .isEqualTo(MigrationView.State.NO_STANDBY);
        assertThat(row(BOTH_UP, null, ONE, checked()).state()).isEqualTo(MigrationView.State.LOST);
    }

    @Test
    void nameIsClearOnlyByACheckFromWhereItIs() {
        assertThat(Stream.of(
                        row(BOTH_UP, "primary", ONE, checked()),
                        row(BOTH_UP, "secondary", ONE, checked()),
                        row(BOTH_UP, "primary", ONE, NO_SURVEY),
                        row(BOTH_UP, "primary", List.of(), checked()),
                        row(BOTH_UP, "primary", ONE, checked(), move(false, Step.PAUSE, false, null, 0))))
                .extracting(MigrationView.Name::state)
                .containsExactly(
                        MigrationView.State.CLEAR,
                        MigrationView.State.UNCHECKED,
                        MigrationView.State.UNCHECKED,
                        MigrationView.State.STOPPED,
                        MigrationView.State.MOVING);
        assertThat(row(BOTH_UP, "primary", ONE, checked(Problem.ofGroup("billing", "is not synced.", "Add it.")))
                        .obstacles())
                .containsExactly("The group 'billing' is not synced. Add it.");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            false | HOLD  | true  | MOVED      | 2 | DONE DONE DONE DONE              | GOOD | Moved to cloud.
            true  | NONE  | true  | MOVED      | 2 | SKIPPED SKIPPED SKIPPED DONE     | WARN | Forced to cloud.
            true  | NONE  | true  | MOVED      | 0 | SKIPPED SKIPPED SKIPPED DONE     | WARN | No instance was running.
            false | PAUSE | false | CALLED_OFF | 2 | DONE FAILED SKIPPED SKIPPED      | BAD  | was called off
            false | NONE  | false | INCOMPLETE | 2 | FAILED SKIPPED SKIPPED SKIPPED   | BAD  | Refused.
            false | HOLD  | false | INCOMPLETE | 2 | DONE DONE FAILED SKIPPED         | BAD  | no known outcome
            false | HOLD  | true  | INCOMPLETE | 2 | DONE DONE DONE FAILED            | BAD  | not every instance has followed
            """)
    void moveShowsOnlyThePhasesThatRan(
            boolean forced,
            Step reached,
            boolean made,
            Outcome outcome,
            int instances,
            String phases,
            Reply.Tone tone,
            String words) {
        MigrationView.Move move = MigrationView.Move.of(move(forced, reached, made, outcome, instances));

        assertThat(move.phases()).extracting(phase -> phase.progress().name()).containsExactly(phases.split(" "));
        assertThat(requireNonNull(move.reply()).tone()).isEqualTo(tone);
        assertThat(requireNonNull(move.reply()).headline()).contains(words);
    }

    @Test
    void dryRunWithoutTheStandbyIsRefused() {
        Switchover.Result result = new Switchover.Result(
                Outcome.INCOMPLETE, "secondary", 0, List.of(), List.of("It does not answer."), List.of(), null);

        assertThat(Reply.of(result, "cloud", true, false).headline())
                .isEqualTo("Refused. A move to cloud is not possible now.");
    }

    @Test
    void groupThatBothRoutesJudgeIsListedOnce() {
        Snapshot snapshot = new Snapshot(
                BOTH_UP,
                List.of(
                        caughtUp(OUT, reader("audit", true, false, "It is behind")),
                        caughtUp(BACK, reader("audit", false, true, null))),
                null);

        assertThat(Survey.of(snapshot).groups())
                .extracting(Survey.Group::group, Survey.Group::state)
                .containsExactly(tuple("audit", GroupReadiness.State.RUNNING));
    }

    @Test
    void timeLeftFollowsThePresentPace() {
        Trend trend = new Trend();
        trend.add(0, 0, 100);
        trend.add(3_000, 0, 9_000);
        trend.add(6_000, 0, 6_000);
        assertThat(trend.secondsLeft()).as("as soon as the lag falls").isEqualTo(6);
        trend.add(9_000, 0, 5_970);
        assertThat(trend.secondsLeft()).as("slowed down").isEqualTo(597);
        trend.forgetPace(12_000);
        trend.add(12_000, 0, 5_000);
        assertThat(trend.secondsLeft()).as("after an order").isNull();
        trend.add(15_000, 0, 5_000);
        assertThat(trend.secondsLeft()).as("standing still").isNull();
    }

    @Test
    void answerFromBeforeAQuietSpellIsNotGiven() {
        Cached<String> cached = new Cached<>(Duration.ofSeconds(3), () -> "answer", RuntimeException::toString);
        Waits.until(
                Duration.ofSeconds(30), Duration.ofMillis(5), () -> cached.get().value() != null);
        assertThat(cached.get().value()).isEqualTo("answer");

        assertThat(cached.get(System.nanoTime() + Duration.ofMinutes(1).toNanos()))
                .isEqualTo(new Aged<>(null, -1, null));
    }
}
