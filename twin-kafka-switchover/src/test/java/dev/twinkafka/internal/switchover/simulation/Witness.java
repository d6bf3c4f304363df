package dev.twinkafka.internal.switchover.simulation;

import static dev.twinkafka.internal.switchover.simulation.Scheduler.MS;
import static dev.twinkafka.internal.switchover.simulation.Scheduler.SECOND;

import dev.twinkafka.internal.control.ControlRecord;
import dev.twinkafka.internal.switchover.protocol.CoordinatorProtocol;
import dev.twinkafka.internal.switchover.protocol.Ending;
import dev.twinkafka.internal.switchover.protocol.InstanceState;
import dev.twinkafka.internal.switchover.protocol.MoveLogs;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Watches what the applications do, and fails the run at the step that breaks a promise. It reads no control topic. */
final class Witness {

    /** Each is a kind of failure. */
    enum Promise {
        ONE_CLUSTER_TAKES_SENDS,
        NOTHING_IS_LEFT_BEHIND,
        EVERY_WAIT_ENDS
    }

    /** The limits of learning, of the move and of its three last words, and the writes between them. */
    private static final long LONGEST_COMMAND = 100 * SECOND;

    /** From the end of the last fault and the last command. */
    private static final long LONGEST_HOLD = 25 * SECOND;

    private final World world;
    private final Map<String, Integer> counts = new HashMap<>();
    private final Map<String, Long> processedWhenPlaced = new HashMap<>();

    /** Of the latest planned move that anyone has acted on. */
    private long plannedEpoch;

    /** A force promises nothing for the epoch that it ends. */
    private long forcedEpoch;

    Witness(World world) {
        this.world = world;
    }

    Map<String, Integer> counts() {
        return counts;
    }

    void count(String what) {
        counts.merge(what, 1, Integer::sum);
    }

    private void require(boolean kept, Promise promise, String who, String what) {
        if (!kept) {
            throw new AssertionError(
                    promise + ": seed " + world.seed + " at " + world.time.now() / MS + " ms: " + who + " " + what);
        }
    }

    void afterStep() {
        long now = world.time.now();
        for (SimulatedInstance instance : world.instances) {
            InstanceState state = instance.state();
            if (!instance.gone) {
                require(
                        !state.maySend(now) || state.active().epoch() >= plannedEpoch,
                        Promise.ONE_CLUSTER_TAKES_SENDS,
                        instance.id,
                        "may send to the cluster that was left");
                require(
                        state.mayListen(now) || now - world.calmSince() < LONGEST_HOLD,
                        Promise.EVERY_WAIT_ENDS,
                        instance.id,
                        "is still held");
            }
        }
        for (SimulatedCommand command : world.commands) {
            require(
                    command.gone || now - Math.max(command.startedAt, command.frozenUntil) < LONGEST_COMMAND,
                    Promise.EVERY_WAIT_ENDS,
                    command.id,
                    "has not ended");
        }
        require(now - world.calmSince() < 2 * LONGEST_HOLD, Promise.EVERY_WAIT_ENDS, "the instances", "do not agree");
    }

    void sees(SimulatedInstance instance) {
        if (instance.state() instanceof InstanceState.Leased leased) {
            actsOn(instance.id, leased.lease().active());
        }
    }

    private void actsOn(String who, MoveLogs.Active active) {
        if (active.epoch() > plannedEpoch && !active.forced() && active.epoch() > forcedEpoch) {
            plannedEpoch = active.epoch();
            SimulatedCluster left = world.cluster(!active.onStandby());
            count("planned moves");
            require(
                    left.copied >= left.promisedEnd,
                    Promise.NOTHING_IS_LEFT_BEHIND,
                    who,
                    "moved before an acknowledged record was copied");
            require(
                    Long.valueOf(left.processed).equals(processedWhenPlaced.get(active.move())),
                    Promise.NOTHING_IS_LEFT_BEHIND,
                    who,
                    "moved, and the groups' places are out of date");
        }
    }

    void writes(CoordinatorProtocol.Request request, List<ControlRecord> records) {
        if (request.force() && !records.isEmpty()) {
            count("forced moves");
            forcedEpoch =
                    Math.max(forcedEpoch, Long.parseLong(records.get(0).key().get(1)));
        }
    }

    void placed(String move, SimulatedCluster source) {
        processedWhenPlaced.put(move, source.processed);
    }

    /** @param givenUp whether its sender has been silent for so long since that no move had to wait for it */
    void acknowledged(String who, boolean onStandby, long epoch, boolean givenUp) {
        SimulatedCluster cluster = world.cluster(onStandby);
        cluster.end++;
        if (!givenUp && epoch >= forcedEpoch) {
            cluster.promisedEnd = cluster.end;
            require(
                    epoch >= plannedEpoch,
                    Promise.ONE_CLUSTER_TAKES_SENDS,
                    who,
                    "had a send taken by the cluster that was left");
        }
    }

    void failed(String who, long epoch) {
        require(epoch < forcedEpoch, Promise.NOTHING_IS_LEFT_BEHIND, who, "had a send fail in a planned move");
    }

    void listens(String who, boolean onStandby, InstanceState state) {
        require(
                onStandby == state.onStandby(),
                Promise.ONE_CLUSTER_TAKES_SENDS,
                who,
                "listens on a cluster that is not active");
    }

    void processed(String who, boolean onStandby, long epoch, boolean givenUp) {
        if (!givenUp && epoch >= forcedEpoch) {
            world.cluster(onStandby).processed++;
            require(
                    epoch >= plannedEpoch,
                    Promise.NOTHING_IS_LEFT_BEHIND,
                    who,
                    "processed a record after its group had moved");
        }
    }

    void finished(SimulatedCommand command, Ending ending) {
        count(ending.getClass().getSimpleName());
        if (ending instanceof Ending.Arrived && !command.request.force()) {
            actsOn(command.id, command.participant.logs().active());
        }
    }
}
