package dev.twinkafka.internal.switchover.simulation;

import static dev.twinkafka.internal.switchover.simulation.Scheduler.MS;
import static dev.twinkafka.internal.switchover.simulation.Scheduler.SECOND;

import dev.twinkafka.internal.control.ControlRecord;
import dev.twinkafka.internal.switchover.protocol.CoordinatorProtocol;
import dev.twinkafka.internal.switchover.protocol.Ending;
import dev.twinkafka.internal.switchover.protocol.InstanceState;
import dev.twinkafka.internal.switchover.protocol.MoveLogs;
import dev.twinkafka.internal.switchover.protocol.Participant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Watches what the applications do, and fails the run at the step that breaks a promise. It reads no control topic. */
final class Witness {

    /** Each is a kind of failure. */
    enum Promise {
        ONE_CLUSTER_TAKES_SENDS,
        NOTHING_IS_LEFT_BEHIND,
        A_MOVE_IS_WHOLE,
        EVERY_WAIT_ENDS
    }

    /** What is known of one name. The arrays are by cluster. */
    private static final class Account {
        final Map<String, Long> processedWhenPlaced = new HashMap<>();
        /** The end after the last record whose sender had not been given up. */
        final long[] promisedEnd = new long[2];
        /** How many records its listeners have processed, less those of instances that had been given up. */
        final long[] processed = new long[2];
        /** Of the latest planned move that anyone has acted on. */
        long plannedEpoch;
        /** A force promises nothing for the epoch that it ends. */
        long forcedEpoch;
    }

    /** The limits of learning, of the move and of its three last words, and the writes between them. */
    private static final long LONGEST_COMMAND = 100 * SECOND;

    /** From the end of the last fault and the last command. */
    private static final long LONGEST_HOLD = 25 * SECOND;

    private final World world;
    private final Map<String, Integer> counts = new HashMap<>();
    private final Map<String, Account> accounts = new HashMap<>();
    /** Whether each planned move was made, by the first who acted on its outcome. */
    private final Map<String, Boolean> outcomes = new HashMap<>();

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
                        !state.maySend(now) || state.active().epoch() >= of(instance.name).plannedEpoch,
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
            actsOn(instance.id, instance.name, leased.lease().active());
        }
    }

    private Account of(String name) {
        return accounts.computeIfAbsent(name, key -> new Account());
    }

    private void actsOn(String who, String name, MoveLogs.Active active) {
        Account account = of(name);
        if (active.epoch() > account.plannedEpoch && !active.forced() && active.epoch() > account.forcedEpoch) {
            account.plannedEpoch = active.epoch();
            int left = active.onStandby() ? 0 : 1;
            count("planned moves");
            if (outcomes.getOrDefault(active.move(), false)) {
                count("names that moved as one");
            }
            require(
                    outcomes.merge(active.move(), true, (first, now) -> first),
                    Promise.A_MOVE_IS_WHOLE,
                    who,
                    "made a move that another has called off");
            require(
                    world.cluster(left == 1).copied >= account.promisedEnd[left],
                    Promise.NOTHING_IS_LEFT_BEHIND,
                    who,
                    "moved before an acknowledged record was copied");
            require(
                    Long.valueOf(account.processed[left]).equals(account.processedWhenPlaced.get(active.move())),
                    Promise.NOTHING_IS_LEFT_BEHIND,
                    who,
                    "moved, and the groups' places are out of date");
        }
    }

    /** One that has missed a move there and back stands where it stood too. */
    void calledOff(SimulatedInstance instance) {
        InstanceState.Moving left = (InstanceState.Moving) instance.state().known();
        if (of(instance.name).forcedEpoch < left.move().epoch()
                && instance.participant.logs().active().epoch() < left.move().epoch()) {
            require(
                    !outcomes.merge(left.move().id(), false, (first, now) -> first),
                    Promise.A_MOVE_IS_WHOLE,
                    instance.id,
                    "stayed behind in a move that was made");
        }
    }

    void writes(CoordinatorProtocol.Request request, List<ControlRecord> records) {
        if (request.force() && !records.isEmpty()) {
            count("forced moves");
            for (ControlRecord record : records) {
                Account account = of(record.key().get(0));
                account.forcedEpoch = Math.max(
                        account.forcedEpoch, Long.parseLong(record.key().get(1)));
            }
        }
    }

    void placed(String move, Set<String> names, boolean fromStandby) {
        names.stream()
                .map(this::of)
                .forEach(account -> account.processedWhenPlaced.put(move, account.processed[fromStandby ? 1 : 0]));
    }

    /** @param givenUp whether its sender has been silent for so long since that no move had to wait for it */
    void acknowledged(SimulatedInstance who, boolean onStandby, long epoch, boolean givenUp) {
        Account account = of(who.name);
        SimulatedCluster cluster = world.cluster(onStandby);
        cluster.end++;
        if (!givenUp && epoch >= account.forcedEpoch) {
            account.promisedEnd[onStandby ? 1 : 0] = cluster.end;
            require(
                    epoch >= account.plannedEpoch,
                    Promise.ONE_CLUSTER_TAKES_SENDS,
                    who.id,
                    "had a send taken by the cluster that was left");
        }
    }

    void failed(SimulatedInstance who, long epoch) {
        require(
                epoch < of(who.name).forcedEpoch,
                Promise.NOTHING_IS_LEFT_BEHIND,
                who.id,
                "had a send fail in a planned move");
    }

    void listens(String who, boolean onStandby, InstanceState state) {
        require(
                onStandby == state.onStandby(),
                Promise.ONE_CLUSTER_TAKES_SENDS,
                who,
                "listens on a cluster that is not active");
    }

    void processed(SimulatedInstance who, boolean onStandby, long epoch, boolean givenUp) {
        Account account = of(who.name);
        if (!givenUp && epoch >= account.forcedEpoch) {
            account.processed[onStandby ? 1 : 0]++;
            require(
                    epoch >= account.plannedEpoch,
                    Promise.NOTHING_IS_LEFT_BEHIND,
                    who.id,
                    "processed a record after its group had moved");
        }
    }

    void finished(SimulatedCommand command, Ending ending) {
        count(ending.getClass().getSimpleName());
        if (ending instanceof Ending.Arrived && !command.request.force()) {
            command.participants.stream()
                    .map(Participant::logs)
                    .forEach(logs -> actsOn(command.id, logs.primary().name(), logs.active()));
        }
    }
}
