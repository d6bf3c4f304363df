package dev.twinkafka.internal.switchover.protocol;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.twinkafka.internal.cluster.ClusterIdentity;
import dev.twinkafka.internal.control.ControlRecord;
import dev.twinkafka.internal.log.OffsetRanges;
import dev.twinkafka.internal.place.Place;
import java.lang.reflect.Proxy;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ProtocolTests {

    private static final Duration TIMEOUT = Duration.ofSeconds(6);

    @Test
    void firstOutcomeWinsAndEitherClusterAloneKnowsTheResult() {
        MoveLogs logs = new MoveLogs("shop");
        Stream.of(
                        Move.begin("shop", "a", List.of(1L), "c", TIMEOUT, false),
                        Move.callOff("shop", "a", "late", false),
                        Move.commit("shop", "a", 1, null))
                .forEach(record -> logs.primary().apply(record, false, 0));
        assertThat(logs.active().epoch()).isZero();

        Stream.of(
                        Move.begin("shop", "b", List.of(1L), "c", TIMEOUT, false),
                        Move.commit("shop", "b", 2, null),
                        Move.callOff("shop", "b", "late", false))
                .forEach(record -> logs.primary().apply(record, false, 0));
        MoveLogs alone = new MoveLogs("shop");
        logs.missingOn(true, false).forEach(record -> alone.standby().apply(record, false, 0));

        assertThat(alone.active()).isEqualTo(logs.active()).matches(MoveLogs.Active::onStandby);
    }

    @Test
    void instanceThatHearsOnlyTheStandbyHoldsUntilThatIsActive() {
        Participant instance = participant();
        instance.logs().standby().established();

        for (int second = 0; second < 20; second++) {
            beat(instance, true, second);
            assertThat(instance.decide(seconds(second)).learning()).isTrue();
        }
        instance.logs()
                .standby()
                .apply(new Activation(1, true, true, 0, "", null).toRecord("shop"), false, seconds(19));

        assertThat(instance.decide(seconds(19)).learning()).isFalse();
    }

    @Test
    void nobodyCountsAsGoneWhileALeaseFromADeletedTopicMayLast() {
        Participant command = participant();
        command.logs().primary().established();
        command.logs().standby().established();
        beat(command, false, 0);
        beat(command, true, 0);
        assertThat(command.heardAllUntil()).isZero();

        command.logs().standby().lost();

        for (int second = 1; second <= 7; second++) {
            beat(command, false, second);
            beat(command, true, second);
            assertThat(command.heardAllUntil()).isEqualTo(second < 7 ? null : seconds(7));
        }
    }

    @Test
    void onlyACertainCallOffEndsAMoveWhoseRecordsWereDeleted() {
        MoveLog log = new MoveLog("shop");
        log.apply(Move.begin("shop", "a", List.of(1L), "c", TIMEOUT, false), false, 0);
        log.lost();

        log.apply(Move.callOff("shop", "a", "late", false), false, 0);
        log.apply(Move.commit("shop", "a", 1, null), false, 0);
        assertThat(log.move("a").ended()).isFalse();
        log.apply(Move.callOff("shop", "a", "deleted", true), false, 0);

        assertThat(log.move("a").callOff()).isEqualTo("deleted");
        assertThat(log.highest()).isNull();
    }

    @Test
    void lateFirstRecordDoesNotPassForAMoveWhoseRecordsWereDeleted() {
        MoveLogs logs = new MoveLogs("shop");
        Stream.of(
                        Move.begin("shop", "a", List.of(1L), "c", TIMEOUT, false),
                        new Member("i", 1, "app", false, 0, "a", Step.HOLD, List.of(), false).toRecord("shop"))
                .forEach(record -> logs.primary().apply(record, false, 0));
        assertThat(logs.hearsOfUnknownMove(0)).isTrue();

        logs.primary().apply(Move.order("shop", "a", Step.HOLD), false, 0);

        assertThat(logs.hearsOfUnknownMove(0)).isFalse();
    }

    /** Too rare for the simulation's seeds. */
    @Test
    void instanceThatStartsWhileSendsAreHeldHoldsBeforeItsOwnCheck() {
        Participant instance = participant();
        Stream.of(Move.begin("shop", "a", List.of(1L), "c", TIMEOUT, false), Move.order("shop", "a", Step.HOLD))
                .forEach(record -> instance.logs().primary().apply(record, false, 0));
        for (boolean side : List.of(false, true)) {
            instance.logs().of(side).established();
            beat(instance, side, 0);
        }
        InstanceClients.Task unfinished = new InstanceClients.Task() {
            @Override
            public List<String> problems() {
                return null;
            }

            @Override
            public void cancel() {}
        };
        InstanceProtocol protocol = new InstanceProtocol(instance, (InstanceClients) Proxy.newProxyInstance(
                getClass().getClassLoader(),
                new Class<?>[] {InstanceClients.class},
                (proxy, method, arguments) -> method.getName().equals("announce") ? unfinished : null));

        protocol.advance(0);

        assertThat(protocol.state()).matches(state -> state.isSure(0) && !state.maySend(0) && !state.mayListen(0));
    }

    @Test
    void instanceThatJoinsUnheardOnTheTargetEndsTheMoveLongBeforeItsTimeout() {
        Command command = new Command(true);
        command.runUntil(Action.Work.class);
        command.protocol.worked(List.of(), seconds(command.second));
        int checkedAt = command.second;
        command.stranger = true;

        assertThat(command.runUntil(Action.Finish.class).ending())
                .isInstanceOfSatisfying(
                        Ending.Stopped.class,
                        stopped -> assertThat(stopped.toString()).contains("(stranger) is not heard on the cluster"));
        assertThat(command.second - checkedAt).isLessThan(10);
    }

    @Test
    void checkThatTakesMinutesLeavesTheOtherStepsTheirTime() {
        Command command = new Command(true);
        command.runUntil(Action.Work.class);
        IntStream.range(0, 300).forEach(each -> command.tick());
        for (int step = 0; step < 2; step++) {
            command.protocol.worked(List.of(), seconds(command.second));
            command.runUntil(Action.Work.class);
        }
        command.protocol.worked(List.of(), seconds(command.second));

        assertThat(command.runUntil(Action.Finish.class).ending()).isInstanceOf(Ending.Arrived.class);
    }

    @Test
    void listenersAreWaitedForAsLongAsTheyGetFewer() {
        Command command = new Command(false);
        command.notRestarted = 100;

        assertThat(command.runUntil(Action.Finish.class).ending()).isInstanceOf(Ending.Arrived.class);
        assertThat(command.second).isGreaterThan(90);
    }

    /** A command, and an instance that completes each step at once and starts a listener each second. */
    private static final class Command {

        private final Participant self = new Participant(
                new Participant.Identity("c", "switchover", true),
                logsOf("old", "new"),
                Duration.ofSeconds(30),
                Duration.ZERO,
                0);
        private final CoordinatorProtocol protocol;
        private int second;
        private int notRestarted;
        private boolean stranger;

        Command(boolean toStandby) {
            protocol = new CoordinatorProtocol(
                    List.of(self), new CoordinatorProtocol.Request(toStandby, false, false), "m", 0);
            Stream.of(false, true).forEach(side -> self.logs().of(side).established());
        }

        <A extends Action> A runUntil(Class<A> wanted) {
            while (true) {
                Action action = protocol.next(seconds(second), 0);
                if (wanted.isInstance(action) || action instanceof Action.Finish || action instanceof Action.Work) {
                    return wanted.cast(action);
                } else if (action instanceof Action.Write write) {
                    write.records().forEach(record -> apply(write.onStandby(), record));
                }
                tick();
            }
        }

        void tick() {
            second++;
            notRestarted = Math.max(0, notRestarted - 1);
            Move move = self.logs().primary().open(0);
            Function<String, ControlRecord> report = id -> new Member(
                            id,
                            second,
                            "app",
                            false,
                            self.logs().active().epoch(),
                            move == null ? "" : "m",
                            move == null ? Step.NONE : move.step(),
                            Collections.nCopies(notRestarted, "Not yet."),
                            false)
                    .toRecord("shop");
            for (boolean side : List.of(false, true)) {
                apply(side, report.apply("i"));
                if (stranger && !side) {
                    apply(side, report.apply("stranger"));
                }
                beat(self, side, second);
            }
        }

        private void apply(boolean onStandby, ControlRecord record) {
            self.logs().of(onStandby).apply(record, false, seconds(second));
        }
    }

    private static MoveLogs logsOf(String primary, String standby) {
        MoveLogs logs = new MoveLogs("shop");
        logs.primary().identified(new ClusterIdentity(primary, ""));
        logs.standby().identified(new ClusterIdentity(standby, ""));
        return logs;
    }

    @Test
    void instanceWithYesterdaysClustersDoesNotTakeTheDeadOneForTheThird() {
        MoveLogs redeployed = logsOf("new", "third");
        redeployed
                .standby()
                .apply(
                        new Activation(2, true, true, 9, "", new ClusterIdentity("third", "")).toRecord("shop"),
                        false,
                        0);
        MoveLogs yesterdays = logsOf("old", "new");

        redeployed
                .missingOn(false, false)
                .forEach(record -> yesterdays.standby().apply(record, false, 0));

        assertThat(yesterdays.active().certainty()).isEqualTo(ActiveCluster.Certainty.ELSEWHERE);
        assertThat(yesterdays.missingOn(false, true))
                .singleElement()
                .matches(record -> record.value().get(0).equals("other"));
    }

    @Test
    void recordOfTheLastReleaseOpensAndIsGivenItsCluster() {
        MoveLogs logs = logsOf("old", "new");
        logs.primary().apply(stored("twin1 active shop 1 6", "other planned 6 t%3D5 m"), false, 0);
        logs.standby().apply(stored("twin1 active shop 1 6", "here planned 6 t%3D5 m"), false, 0);
        logs.standby().apply(stored("twin1 place shop m g t", "1f%3A3 2e%3A4 0 5%3A7%3A9%3A10-12"), false, 0);
        MoveLogs.Active before = logs.active();
        MoveLogs renamed = logsOf("third", "old");

        logs.missingOn(false, false)
                .forEach(record ->
                        Stream.of(logs.primary(), renamed.standby()).forEach(log -> log.apply(record, false, 0)));

        assertThat(logs.active())
                .isEqualTo(before)
                .isEqualTo(new MoveLogs.Active(1, 6, true, false, "m", ActiveCluster.Certainty.KNOWN));
        assertThat(logs.arrival().placesOf("g").values())
                .containsExactly(new Place(5, 7, 0, List.of(new OffsetRanges.Range(10, 12)), 9, 2));
        assertThat(logs.missingOn(false, false)).isEmpty();
        assertThat(renamed.active().certainty()).isEqualTo(ActiveCluster.Certainty.ELSEWHERE);
    }

    @Test
    void twoAddressesOfOneClusterBothSayHere() {
        MoveLogs logs = logsOf("new", "new");

        assertThat(logs.missingOn(true, true)).isNotEmpty().isEqualTo(logs.missingOn(false, true));
    }

    @Test
    void instanceOfTheLastReleaseIsOutdated() {
        assertThat(Member.of(stored("twin1 member shop i", "1 app instance 0  NONE  2")))
                .get()
                .matches(Member::outdated);
    }

    private static ControlRecord stored(String key, String value) {
        return ControlRecord.parse(key.getBytes(UTF_8), value.getBytes(UTF_8), 0);
    }

    private static Participant participant() {
        return new Participant(
                new Participant.Identity("i", "app", false), new MoveLogs("shop"), TIMEOUT, Duration.ZERO, 0);
    }

    private static void beat(Participant member, boolean onStandby, int second) {
        member.due(onStandby, Report.NOTHING, seconds(second))
                .forEach(record -> member.logs().of(onStandby).apply(record, false, seconds(second)));
    }

    private static long seconds(int count) {
        return TimeUnit.SECONDS.toNanos(count);
    }
}
