package dev.twinkafka.internal.switchover.protocol;

import static org.assertj.core.api.Assertions.assertThat;

import dev.twinkafka.internal.control.ControlRecord;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/**
 * Runs the real decisions through seeded schedules, in which writes and reads are late or lost, and instances and the
 * command freeze, crash, start and are cut off from either cluster or both.
 */
class ProtocolTests {

    private static final long TICK = TimeUnit.MILLISECONDS.toNanos(100);
    private static final Duration TIMEOUT = Duration.ofSeconds(6);

    private static final class World {
        final Random random;
        final List<List<ControlRecord>> topics = List.of(new ArrayList<>(), new ArrayList<>());
        final MoveLogs truth = new MoveLogs("shop");
        final List<Node> nodes = new ArrayList<>();
        long now = 1L << 50;
        boolean faults;

        World(long seed) {
            random = new Random(seed);
        }

        void append(boolean side, ControlRecord record) {
            topics.get(side ? 1 : 0).add(record);
            truth.of(side).apply(record, false, now);
        }

        void run(int ticks) {
            for (int tick = 0; tick < ticks; tick++) {
                now += TICK;
                for (Node node : List.copyOf(nodes)) {
                    if (faults && random.nextInt(900) == 0) {
                        nodes.remove(node);
                    } else if (faults && random.nextInt(300) == 0) {
                        node.frozenUntil = now + random.nextInt(200) * TICK;
                    } else if (faults && random.nextInt(300) == 0) {
                        node.cutUntil[random.nextInt(2)] = now + random.nextInt(200) * TICK;
                    } else if (faults && random.nextInt(600) == 0) {
                        Arrays.fill(node.cutUntil, now + random.nextInt(300) * TICK);
                    } else if (now >= node.frozenUntil) {
                        node.turn();
                    }
                }
                if (faults && random.nextInt(150) == 0) {
                    nodes.add(new Node(this, random.nextInt(3) == 0));
                }
            }
        }
    }

    private static final class Node {
        final World world;
        final String id;
        final boolean command;
        final MoveLogs logs = new MoveLogs("shop");
        final Participant participant;
        final int[] read = new int[2];
        final long[] reportedAt = new long[2];

        final long[] cutUntil = new long[2];
        final List<Deque<ControlRecord>> outbox = List.of(new ArrayDeque<>(), new ArrayDeque<>());
        MovePhases phases;
        Participant.Orders orders;
        String move = "";
        Step done = Step.NONE;
        long frozenUntil;
        int source;

        Node(World world, boolean command) {
            this.world = world;
            this.command = command;
            this.id = "n" + world.random.nextLong();
            logs.primary().established();
            this.participant = new Participant(id, logs, TIMEOUT, Duration.ofSeconds(5), world.now);
        }

        /** As in a real instance, nothing says that it has read anything before it decides after a freeze. */
        void turn() {
            Participant.Orders before = orders;
            orders = participant.decide(world.now);
            boolean changed = !orders.equals(before) | (!orders.learning() && (command ? drive() : obey()));
            for (boolean side : List.of(false, true)) {
                int index = side ? 1 : 0;
                if (world.now < cutUntil[index]) {
                    continue;
                }
                if (changed || world.now - reportedAt[index] >= MoveLog.BEAT.toNanos()) {
                    reportedAt[index] = world.now;
                    outbox.get(index).addAll(logs.missingOn(side));
                    if (!command
                            && orders.callOff() != null
                            && side == orders.active().onStandby()) {
                        outbox.get(index).add(Move.callOff("shop", orders.moveId(), orders.callOff()));
                    }
                    outbox.get(index)
                            .add(new Member(
                                            id,
                                            participant.nextBeat(world.now),
                                            "app",
                                            command,
                                            orders.active().epoch(),
                                            move,
                                            done,
                                            List.of(),
                                            false)
                                    .toRecord("shop"));
                }
                while (!outbox.get(index).isEmpty() && world.random.nextInt(4) > 0) {
                    world.append(side, outbox.get(index).poll());
                }
                List<ControlRecord> topic = world.topics.get(index);
                for (int end = world.random.nextInt(3) == 0 ? read[index] : topic.size();
                        read[index] < end;
                        read[index]++) {
                    logs.of(side).apply(topic.get(read[index]), false, world.now);
                }
            }
        }

        boolean obey() {
            Step before = done;
            done = orders.moveId().equals(move) ? done : Step.NONE;
            move = orders.moveId();
            if (!done.reaches(orders.step()) && world.random.nextInt(3) == 0) {
                done = Step.values()[done.ordinal() + 1];
            }
            if (done != Step.HOLD && orders.step() != Step.HOLD) {
                assertThat(orders.active().onStandby())
                        .as("the cluster that %s may send to", id)
                        .isEqualTo(world.truth.active().onStandby());
            }
            return before != done;
        }

        boolean drive() {
            if (phases == null) {
                phases = new MovePhases(id, participant, logs, orders.active(), TIMEOUT, false);
                source = orders.active().onStandby() ? 1 : 0;
            }
            MovePhases.Next next = phases.next(world.now, world.now / 1_000_000);
            if (next instanceof MovePhases.RollCall) {
                return true;
            } else if (next instanceof MovePhases.Append append && !(world.faults && world.random.nextInt(10) == 0)) {
                outbox.get(source).add(append.record());
            } else if (next instanceof MovePhases.Work work) {
                phases.worked(
                        work.step(),
                        world.faults && world.random.nextInt(20) == 0 ? List.of("It failed.") : List.of(),
                        Map.of());
            } else if (next instanceof MovePhases.Ended) {
                world.nodes.remove(this);
            }
            return false;
        }
    }

    @Test
    void noInstanceEverSendsToAClusterThatIsNotActiveAndAllEndUpFreeOnOne() {
        long moves = 0;
        long callOffs = 0;
        for (int seed = 0; seed < 400; seed++) {
            World world = new World(seed);
            IntStream.range(0, 3).forEach(number -> world.nodes.add(new Node(world, false)));
            world.run(20);
            world.faults = true;
            for (int request = 0; request < 4; request++) {
                world.nodes.add(new Node(world, true));
                world.run(20 + world.random.nextInt(150));
            }
            world.faults = false;
            world.run(500);

            assertThat(world.nodes)
                    .as("seed %d", seed)
                    .allMatch(node -> !node.command
                            && !node.orders.learning()
                            && node.orders.move() == null
                            && node.orders.active().equals(world.truth.active()));
            moves += world.truth.active().epoch();
            callOffs += world.topics.stream()
                    .flatMap(List::stream)
                    .filter(record -> record.key().contains(Move.OFF))
                    .map(record -> record.key().get(1))
                    .distinct()
                    .count();
        }
        assertThat(List.of(moves, callOffs)).as("both outcomes were met").allMatch(count -> count > 200);
    }

    @Test
    void firstOutcomeWinsAndEitherClusterAloneKnowsTheResult() {
        MoveLogs logs = new MoveLogs("shop");
        Stream.of(
                        Move.begin("shop", "a", 1, "c", TIMEOUT, false),
                        Move.callOff("shop", "a", "late"),
                        Move.commit("shop", "a", 1, Map.of()))
                .forEach(record -> logs.primary().apply(record, false, 0));
        assertThat(logs.active().epoch()).isZero();

        Stream.of(
                        Move.begin("shop", "b", 1, "c", TIMEOUT, false),
                        Move.commit("shop", "b", 2, Map.of("t", 5L)),
                        Move.callOff("shop", "b", "late"))
                .forEach(record -> logs.primary().apply(record, false, 0));
        MoveLogs alone = new MoveLogs("shop");
        logs.missingOn(true).forEach(record -> alone.standby().apply(record, false, 0));

        assertThat(alone.active()).isEqualTo(logs.active()).matches(MoveLogs.Active::onStandby);
    }
}
