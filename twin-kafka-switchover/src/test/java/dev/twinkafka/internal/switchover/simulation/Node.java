package dev.twinkafka.internal.switchover.simulation;

import static dev.twinkafka.internal.switchover.simulation.Scheduler.MS;

import dev.twinkafka.internal.switchover.protocol.MoveLogs;
import dev.twinkafka.internal.switchover.protocol.Participant;
import dev.twinkafka.internal.switchover.protocol.Report;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;

/** One process, which can crash, freeze and be cut off. */
abstract class Node {

    static final Duration TIMEOUT = Duration.ofSeconds(5);

    final World world;
    final Scheduler time;
    /** One for each of its names. An instance has one. */
    final List<Participant> participants;

    final String id;
    final long[] cutUntil = new long[2];
    long frozenUntil;
    boolean gone;

    private final List<Link> links;

    /** Some hear of everything later than the others. */
    private final long distance;

    private long wakesAt = Long.MAX_VALUE;

    Node(World world, String id, List<String> names, boolean observer) {
        this.world = world;
        this.time = world.time;
        this.id = id;
        this.distance = time.oneIn(3) ? 200 * MS : MS;
        this.participants = names.stream()
                .map(name -> new Participant(
                        new Participant.Identity(id, "app", observer),
                        new MoveLogs(name),
                        TIMEOUT,
                        Duration.ofSeconds(5),
                        time.now()))
                .toList();
        this.links = List.of(new Link(this, false), new Link(this, true));
    }

    abstract Report report();

    /** One round of the thread that advances its protocol. */
    abstract void turn();

    void start() {
        links.forEach(Link::start);
        wakeWithin(0);
    }

    Link link(boolean onStandby) {
        return links.get(onStandby ? 1 : 0);
    }

    void nudge() {
        links.forEach(Link::nudge);
    }

    boolean reaches(boolean onStandby) {
        return time.now() >= cutUntil[onStandby ? 1 : 0];
    }

    /** When its last freeze or cut ends. */
    long troubledUntil() {
        return Math.max(frozenUntil, Math.max(cutUntil[0], cutUntil[1]));
    }

    /** After a freeze its threads wake in any order. */
    void after(long delay, Runnable action) {
        time.after(delay, () -> {
            if (time.now() < frozenUntil) {
                after(frozenUntil - time.now() + time.upTo(30 * MS), action);
            } else if (!gone) {
                action.run();
            }
        });
    }

    /** Runs it once the cluster can be reached. */
    void at(boolean onStandby, Runnable action) {
        after(world.latency() + time.upTo(distance), () -> {
            if (reaches(onStandby)) {
                action.run();
            } else {
                after(cutUntil[onStandby ? 1 : 0] - time.now(), () -> at(onStandby, action));
            }
        });
    }

    void wakeWithin(long delay) {
        long at = time.now() + delay;
        if (at < wakesAt) {
            wakesAt = at;
            after(delay, () -> {
                if (wakesAt == at) {
                    wakesAt = Long.MAX_VALUE;
                    turn();
                }
            });
        }
    }

    /** As at an orderly end. */
    void stop() {
        Stream.of(false, true)
                .filter(this::reaches)
                .forEach(side -> participants.stream()
                        .flatMap(each -> each.farewell().stream())
                        .forEach(record -> world.append(side, record)));
        gone = true;
    }
}
