package dev.twinkafka.internal.switchover.simulation;

import static dev.twinkafka.internal.switchover.simulation.Scheduler.MS;
import static dev.twinkafka.internal.switchover.simulation.Scheduler.SECOND;

import dev.twinkafka.internal.switchover.protocol.CoordinatorProtocol;
import dev.twinkafka.internal.switchover.protocol.Participant;
import dev.twinkafka.internal.switchover.protocol.Step;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** What goes wrong in a run. */
final class Faults {

    private static final long LONGEST = 14 * SECOND;

    /** What can happen. */
    private enum Kind {
        CRASH,
        FREEZE,
        CUT_ONE_LINK,
        CUT_BOTH_LINKS,
        PARTITION,
        NEW_INSTANCE,
        SECOND_COMMAND,
        DELETION
    }

    /** A second command brings further faults, so they could multiply. */
    private static final int MOST = 16;

    private final World world;
    private int strikes;

    /** Each run has only some kinds, so that those meet each other often. */
    private final List<Kind> kinds;

    /** It is spared while it puts deleted records back. With no running instance that is a limit which the docs state. */
    private final Map<Node, Long> sparedUntil = new HashMap<>();

    Faults(World world) {
        this.world = world;
        this.kinds = IntStream.range(0, 2 + world.time.below(5))
                .mapToObj(number -> Kind.values()[world.time.below(Kind.values().length)])
                .toList();
    }

    boolean hasDeleted() {
        return !sparedUntil.isEmpty();
    }

    void strike() {
        Scheduler time = world.time;
        List<Node> exposed = exposed();
        if (exposed.isEmpty() || ++strikes > MOST) {
            return;
        }
        Node node = exposed.get(time.below(exposed.size()));
        long until = time.now() + time.upTo(LONGEST);
        Kind kind = kinds.get(time.below(kinds.size()));
        world.trace(() -> kind + " " + node.id + " until " + until / MS);
        switch (kind) {
            case CRASH -> {
                node.gone = true;
                world.witness.count("crashes");
            }
            case FREEZE -> {
                node.frozenUntil = Math.max(node.frozenUntil, until);
                world.witness.count("freezes");
            }
            case CUT_ONE_LINK -> cut(node, time.below(2), until);
            case CUT_BOTH_LINKS -> IntStream.of(0, 1).forEach(side -> cut(node, side, until));
            case PARTITION -> {
                int side = time.below(2);
                exposed.forEach(each -> cut(each, time.oneIn(4) ? 1 - side : side, until));
            }
            case NEW_INSTANCE -> {
                Node started = world.startInstance(world.someNames().get(0));
                if (time.oneIn(2)) {
                    cut(started, time.below(2), until);
                }
            }
            case SECOND_COMMAND -> {
                world.startCommand(
                        world.someNames(), new CoordinatorProtocol.Request(time.oneIn(2), false, time.oneIn(8)));
                world.witness.count("second commands");
            }
            case DELETION -> delete(time);
        }
        world.troubleUntil(Math.max(time.now(), node.troubledUntil()));
    }

    private void cut(Node node, int side, long until) {
        node.cutUntil[side] = Math.max(node.cutUntil[side], until);
        world.troubleUntil(until);
        world.witness.count("cut links");
        world.trace(() -> node.id + " is cut off from standby=" + (side == 1));
    }

    private Optional<SimulatedInstance> survivorOf(String name, Scheduler time) {
        long epoch = world.running().stream()
                .flatMap(node -> node.participants.stream())
                .map(Participant::logs)
                .filter(logs -> logs.primary().name().equals(name))
                .mapToLong(logs -> logs.active().epoch())
                .max()
                .orElse(0);
        return world.instances.stream()
                .filter(instance -> instance.name.equals(name)
                        && !instance.gone
                        && time.now() >= instance.troubledUntil()
                        && instance.state().isSure(time.now())
                        && (instance.state().active().epoch() == epoch
                                || instance.state().holds(Step.HOLD)))
                .min(Comparator.comparingLong(
                        instance -> instance.participant.logs().active().epoch()));
    }

    private void delete(Scheduler time) {
        List<SimulatedInstance> survivors = world.names.stream()
                .flatMap(name -> survivorOf(name, time).stream())
                .toList();
        if (survivors.size() == world.names.size()) {
            survivors.forEach(survivor -> sparedUntil.put(survivor, time.now() + LONGEST));
            world.witness.count("deletions");
            aggravate(time);
            int spared = time.below(4);
            int kept = time.below(4);
            Stream.of(false, true).filter(side -> spared != (side ? 1 : 0)).forEach(side -> {
                SimulatedCluster cluster = world.cluster(side);
                cluster.facts = kept == 0 ? cluster.facts : new ArrayList<>();
                cluster.heartbeats = kept == 1 ? cluster.heartbeats : new ArrayList<>();
                world.trace(
                        () -> "deleted on standby=" + side + ": facts=" + (kept != 0) + ", heartbeats=" + (kept != 1));
                world.changed(side);
            });
        }
    }

    /** A deletion does most harm when those who knew the most cannot speak, or when a move follows at once. */
    private void aggravate(Scheduler time) {
        boolean silencing = time.oneIn(2);
        exposed().stream().filter(node -> silencing && !time.oneIn(4)).forEach(node -> {
            long until = time.now() + time.upTo(LONGEST);
            cut(node, 0, until);
            cut(node, 1, until);
        });
        if (time.oneIn(3)) {
            world.giveCommand();
        }
    }

    private List<Node> exposed() {
        return world.running().stream()
                .filter(node -> world.time.now() >= sparedUntil.getOrDefault(node, 0L))
                .toList();
    }
}
