package dev.twinkafka.migrations;

import dev.twinkafka.faults.lab.Child;
import dev.twinkafka.faults.lab.Replicas;
import dev.twinkafka.faults.lab.Time;
import dev.twinkafka.migrations.witness.Findings;
import dev.twinkafka.migrations.witness.Timeline;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.concurrent.locks.Lock;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Something that strikes a process or the network. Each has undone its damage by the time it returns. */
enum Fault {
    CUT_CONNECTIONS(false),
    SWALLOW_ANSWERS(false),
    DELIVER_REQUESTS_LATE(false),
    FREEZE_INSTANCE_BRIEFLY(false),
    FREEZE_RUNNER_BRIEFLY(false),
    FREEZE_BROKER_BRIEFLY(false),
    MOVE_LEADERS(false),
    KILL_INSTANCE(true),
    STOP_INSTANCE(true),
    FREEZE_INSTANCE(true),
    CUT_OFF_INSTANCE(true),
    KILL_RUNNER(true),
    FREEZE_RUNNER(true),
    CUT_OFF_RUNNER(true),
    KILL_BROKER(true),
    FREEZE_BROKER(true);

    private static final Logger LOG = LoggerFactory.getLogger(Fault.class);

    private final boolean heavy;

    Fault(boolean heavy) {
        this.heavy = heavy;
    }

    /** A heavy one outlasts the sessions of groups and of the switchover. A brief one ends within 2 s. */
    static List<Fault> all(boolean heavy) {
        return Stream.of(values()).filter(fault -> fault.heavy == heavy).toList();
    }

    /** Returns false if it found no victim, as when another fault has that. */
    boolean strike(Estate estate, Lock brokers, Random random) {
        Duration length = Duration.ofMillis(heavy ? random.nextInt(9_000, 14_000) : random.nextInt(200, 2_000));
        Host host = Storm.any(
                estate.hosts(service -> !name().contains("RUNNER") && !name().contains("INSTANCE")
                        || service.equals(Estate.RUNNER) == name().contains("RUNNER")),
                random);
        int side = random.nextInt(2);
        Site site = estate.sites.get(side);
        Link link = host.links().get(side);
        int node = random.nextInt(site.brokers().size());
        boolean fromBoth = random.nextBoolean();
        LOG.info(
                "{}: {}, {}, node {}, both {}, {} ms",
                this,
                host.life(),
                site.name(),
                node,
                fromBoth,
                length.toMillis());
        return switch (this) {
            case CUT_CONNECTIONS -> always(link::cut);
            case SWALLOW_ANSWERS -> always(() -> link.swallowAnswers(length));
            case DELIVER_REQUESTS_LATE -> always(() -> link.deliverLate(length));
            case FREEZE_INSTANCE_BRIEFLY, FREEZE_RUNNER_BRIEFLY -> host.ifFree(() -> host.freeze(length));
            case FREEZE_INSTANCE, FREEZE_RUNNER -> interrupt(estate, host, () -> host.freeze(length));
            case CUT_OFF_INSTANCE, CUT_OFF_RUNNER ->
                interrupt(
                        estate,
                        host,
                        () -> link.swallowAllDuring(() -> host.links()
                                .get(fromBoth ? 1 - side : side)
                                .swallowAllDuring(() -> Time.pause(length))));
            case KILL_INSTANCE, KILL_RUNNER ->
                host.ifFree(() -> {
                    interrupt(estate, host, host::kill);
                    host.startAgain();
                });
            case STOP_INSTANCE ->
                host.ifFree(() -> {
                    if (!host.stop()) {
                        estate.findings.add(Findings.Wrong.STUCK, "SIGTERM", host.life());
                    }
                    host.startAgain();
                });
            case FREEZE_BROKER_BRIEFLY ->
                ifFree(brokers, () -> freeze(site.brokers().node(node), length));
            case FREEZE_BROKER ->
                site.shape() == Site.Shape.THREE
                        && ifFree(brokers, () -> freeze(site.brokers().node(node), length));
            case KILL_BROKER ->
                site.shape() == Site.Shape.THREE
                        && ifFree(brokers, () -> {
                            site.brokers().kill(node);
                            site.revive();
                            new Replicas(site.brokers().admin()).awaitInSync();
                        });
            case MOVE_LEADERS -> site.shape() == Site.Shape.THREE && moveLeaders(site, brokers, random);
        };
    }

    private static boolean always(Runnable fault) {
        fault.run();
        return true;
    }

    private static boolean interrupt(Estate estate, Host host, Runnable fault) {
        return host.ifFree(() -> estate.timeline.during(Timeline.Kind.INTERRUPTED, host.life(), fault));
    }

    private static boolean ifFree(Lock lock, Runnable fault) {
        if (!lock.tryLock()) {
            return false;
        }
        try {
            return always(fault);
        } finally {
            lock.unlock();
        }
    }

    private static void freeze(Child broker, Duration length) {
        broker.freeze();
        Time.pause(length);
        broker.thaw();
    }

    /** Those of a third of the partitions, the groups' and transactions' coordinators among them. */
    private static boolean moveLeaders(Site site, Lock brokers, Random random) {
        int third = random.nextInt(3);
        try {
            return ifFree(
                    brokers,
                    () -> new Replicas(site.brokers().admin())
                            .moveLeaders(partition -> Math.floorMod(partition.hashCode(), 3) == third));
        } catch (IllegalStateException e) {
            LOG.info("The leaders stay, as a topic has just been deleted: {}", e.toString());
            return false;
        }
    }
}
