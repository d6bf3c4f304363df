package dev.twinkafka.internal.switchover.simulation;

import static dev.twinkafka.internal.switchover.simulation.Scheduler.MS;
import static dev.twinkafka.internal.switchover.simulation.Scheduler.SECOND;

import dev.twinkafka.internal.control.ControlRecord;
import dev.twinkafka.internal.switchover.protocol.CoordinatorProtocol;
import dev.twinkafka.internal.switchover.protocol.InstanceState;
import dev.twinkafka.internal.switchover.protocol.MoveLogs;
import dev.twinkafka.internal.switchover.protocol.Participant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** One seeded run: instances start, commands move them while faults strike, and then all must come to rest. */
final class World {

    private static final boolean TRACES = Boolean.getBoolean("simulation.trace");

    final long seed;
    final Scheduler time;
    /** Half of the runs have two, which move alone or as one while the other works on. */
    final List<String> names;

    final Witness witness = new Witness(this);
    final List<SimulatedInstance> instances = new ArrayList<>();
    final List<SimulatedCommand> commands = new ArrayList<>();

    private final List<SimulatedCluster> clusters = List.of(new SimulatedCluster(), new SimulatedCluster());
    private final List<Node> nodes = new ArrayList<>();
    private final Faults faults;
    private final long troubledFrom = 7 * SECOND;
    private final long troubledUntil;
    private long calmSince;

    World(long seed) {
        this.seed = seed;
        this.time = new Scheduler(seed);
        this.names = time.oneIn(2) ? List.of("shop") : List.of("billing", "shop");
        this.faults = new Faults(this);
        this.troubledUntil = troubledFrom + 4 * SECOND + time.upTo(16 * SECOND);
        this.calmSince = troubledUntil;
    }

    /** Returns how often each thing happened. */
    Map<String, Integer> run() {
        IntStream.range(0, 2 + time.below(2)).forEach(number -> startInstance(names.get(number % names.size())));
        keepWritingAsOthers();
        for (int number = 1 + time.below(3); number > 0; number--) {
            time.after(troubledFrom + time.upTo(troubledUntil - troubledFrom), this::giveCommand);
        }
        for (int number = time.below(4); number > 0; number--) {
            time.after(troubledFrom + time.upTo(troubledUntil - troubledFrom), faults::strike);
        }
        time.after(troubledUntil, this::operate);
        while (time.now() < calmSince || !isAtRest()) {
            time.step();
            witness.afterStep();
        }
        return witness.counts();
    }

    /** Clients without a name write on both clusters, whatever moves. */
    private void keepWritingAsOthers() {
        boolean onStandby = time.oneIn(2);
        cluster(onStandby).end++;
        copySoon(onStandby);
        time.after(time.upTo(SECOND), this::keepWritingAsOthers);
    }

    private boolean isAtRest() {
        Map<String, MoveLogs.Active> agreed = new HashMap<>();
        for (SimulatedInstance instance : instances) {
            if (!instance.gone) {
                agreed.putIfAbsent(instance.name, instance.state().active());
                if (!(instance.state() instanceof InstanceState.Working working
                        && working.lease().confirmed()
                        && instance.maySend()
                        && working.lease().active().equals(agreed.get(instance.name)))) {
                    return false;
                }
            }
        }
        return commands.stream().allMatch(command -> command.gone);
    }

    /** The operator lets commands run out, and forces a move only where an instance's health asks for that. */
    private void operate() {
        if (commands.stream().anyMatch(command -> !command.gone)) {
            troubleUntil(time.now());
        } else if (time.now() - calmSince > 15 * SECOND
                && faults.hasDeleted()
                && !witness.counts().containsKey("forces asked for")
                && instances.stream()
                        .anyMatch(instance -> !instance.gone && instance.participant.doubt(time.now()) != null)) {
            witness.count("forces asked for");
            startCommand(names, new CoordinatorProtocol.Request(time.oneIn(2), false, true));
        }
        time.after(SECOND, this::operate);
    }

    /** One of them, or all. */
    List<String> someNames() {
        return time.oneIn(2) ? names : List.of(names.get(time.below(names.size())));
    }

    void giveCommand() {
        List<String> moving = someNames();
        boolean onStandby = instances.stream()
                .filter(instance -> !instance.gone && moving.contains(instance.name))
                .findFirst()
                .map(instance -> instance.state().onStandby())
                .orElse(false);
        startCommand(
                moving, new CoordinatorProtocol.Request(time.oneIn(10) == onStandby, time.oneIn(12), time.oneIn(12)));
    }

    void startCommand(List<String> moving, CoordinatorProtocol.Request request) {
        commands.add(start(new SimulatedCommand(this, "command" + nodes.size(), moving, request)));
    }

    SimulatedInstance startInstance(String name) {
        SimulatedInstance instance = start(new SimulatedInstance(this, "instance" + nodes.size(), name));
        instances.add(instance);
        return instance;
    }

    private <N extends Node> N start(N node) {
        nodes.add(node);
        node.start();
        return node;
    }

    List<Node> running() {
        return nodes.stream().filter(node -> !node.gone).toList();
    }

    SimulatedCluster cluster(boolean standby) {
        return clusters.get(standby ? 1 : 0);
    }

    boolean isTroubled() {
        return time.now() >= troubledFrom && time.now() < troubledUntil;
    }

    long calmSince() {
        return calmSince;
    }

    void troubleUntil(long end) {
        calmSince = Math.max(calmSince, end);
    }

    long latency() {
        return time.upTo(isTroubled() && time.oneIn(40) ? 3 * SECOND : 20 * MS);
    }

    void append(boolean onStandby, ControlRecord record) {
        SimulatedCluster cluster = cluster(onStandby);
        List<SimulatedCluster.Entry> topic = Participant.isHeartbeat(record) ? cluster.heartbeats : cluster.facts;
        topic.add(new SimulatedCluster.Entry(
                new ControlRecord(record.kind(), record.key(), record.value(), topic.size()), time.now()));
        trace(() -> (onStandby ? "standby " : "primary ") + record.kind() + record.key() + " " + record.value());
        changed(onStandby);
        // Most of what can go wrong needs a fault within moments of a step.
        if (!Participant.isHeartbeat(record)
                && isTroubled()
                && time.oneIn(record.key().contains("COMMIT") ? 2 : 8)) {
            long within = time.oneIn(3) ? 500 * MS : 15 * MS;
            IntStream.rangeClosed(0, time.below(4)).forEach(number -> time.after(time.upTo(within), faults::strike));
        }
    }

    void changed(boolean onStandby) {
        for (Node node : nodes) {
            if (!node.gone) {
                node.link(onStandby).fetchSoon();
            }
        }
    }

    void copySoon(boolean fromStandby) {
        SimulatedCluster cluster = cluster(fromStandby);
        long end = cluster.end;
        time.after(time.upTo(300 * MS), () -> cluster.copied = Math.max(cluster.copied, end));
    }

    void trace(Supplier<String> what) {
        if (TRACES) {
            System.out.println(time.now() / MS + " " + what.get());
        }
    }
}
