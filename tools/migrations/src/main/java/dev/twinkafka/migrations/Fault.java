package dev.twinkafka.migrations;

import dev.twinkafka.faults.lab.Replicas;
import dev.twinkafka.faults.lab.Time;
import dev.twinkafka.migrations.witness.Timeline;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.concurrent.locks.Lock;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Something that strikes a process or the network. Each has undone its damage by the time it returns. */
enum Fault {
    CUT_CONNECTIONS(false, Victim.ANY_HOST),
    SWALLOW_ANSWERS(false, Victim.ANY_HOST),
    DELIVER_REQUESTS_LATE(false, Victim.ANY_HOST),
    FREEZE_INSTANCE_BRIEFLY(false, Victim.INSTANCE),
    FREEZE_RUNNER_BRIEFLY(false, Victim.RUNNER),
    FREEZE_BROKER_BRIEFLY(false, Victim.BROKER),
    MOVE_LEADERS(false, Victim.ONE_OF_THREE),
    KILL_INSTANCE(true, Victim.INSTANCE),
    STOP_INSTANCE(true, Victim.INSTANCE),
    FREEZE_INSTANCE(true, Victim.INSTANCE),
    CUT_OFF_INSTANCE(true, Victim.INSTANCE),
    KILL_RUNNER(true, Victim.RUNNER),
    FREEZE_RUNNER(true, Victim.RUNNER),
    CUT_OFF_RUNNER(true, Victim.RUNNER),
    KILL_BROKER(true, Victim.ONE_OF_THREE),
    FREEZE_BROKER(true, Victim.ONE_OF_THREE);

    private enum Victim {
        ANY_HOST,
        INSTANCE,
        RUNNER,
        BROKER,
        /** A broker of a cluster that has three. */
        ONE_OF_THREE
    }

    /** For how long the witness allows for the effects of a heavy fault, which end sessions and transactions. */
    static final Duration AFTERMATH = Duration.ofSeconds(30);

    private static final Duration BRIEF_AFTERMATH = Duration.ofSeconds(2);
    private static final Logger LOG = LoggerFactory.getLogger(Fault.class);

    private final boolean heavy;
    private final Victim victim;

    Fault(boolean heavy, Victim victim) {
        this.heavy = heavy;
        this.victim = victim;
    }

    /** Those that this estate can have. A heavy one outlasts the sessions of groups and of the switchover, and a brief one ends within 2 s. */
    static List<Fault> all(boolean heavy, Estate estate) {
        return Stream.of(values())
                .filter(fault -> fault.heavy == heavy && !fault.sitesIn(estate).isEmpty())
                .toList();
    }

    private List<Site> sitesIn(Estate estate) {
        return estate.sites.stream()
                .filter(site -> victim != Victim.ONE_OF_THREE || site.shape() == Site.Shape.THREE)
                .toList();
    }

    /** Returns false if another fault has the victim that it drew. */
    boolean strike(Estate estate, Lock brokers, Random random) {
        Duration length = Duration.ofMillis(heavy ? random.nextInt(9_000, 14_000) : random.nextInt(200, 2_000));
        Site site = Storm.any(sitesIn(estate), random);
        if (victim == Victim.BROKER || victim == Victim.ONE_OF_THREE) {
            int node = random.nextInt(site.brokers().size());
            return ifFree(
                    brokers,
                    () -> note(
                            estate,
                            Timeline.BROKERS,
                            site.name() + " " + node,
                            () -> strikeBroker(site, node, length)));
        }
        Host host = Storm.any(
                estate.hosts(service ->
                        victim == Victim.ANY_HOST || service.equals(Timeline.RUNNERS) == (victim == Victim.RUNNER)),
                random);
        List<Link> links = heavy && random.nextBoolean()
                ? host.links()
                : List.of(host.links().get(estate.sites.indexOf(site)));
        Runnable fault = () -> note(
                estate,
                host.service(),
                host.life() + (links.size() > 1 ? " both" : " " + site.name()),
                () -> strikeHost(estate, host, links, length));
        if (victim == Victim.ANY_HOST) {
            fault.run();
            return true;
        }
        return host.ifFree(fault);
    }

    private void note(Estate estate, String subject, String whom, Runnable fault) {
        LOG.info("{}: {}", this, whom);
        estate.timeline.strike(subject, heavy ? AFTERMATH : BRIEF_AFTERMATH, fault);
        estate.findings.count("Faults: " + (heavy ? "heavy, " : "brief, ") + this);
    }

    private void strikeHost(Estate estate, Host host, List<Link> links, Duration length) {
        Link link = links.get(0);
        Consumer<Runnable> interrupt = fault -> estate.timeline.during(Timeline.Kind.INTERRUPTED, host.life(), fault);
        switch (this) {
            case CUT_CONNECTIONS -> link.cut();
            case SWALLOW_ANSWERS -> link.swallowAnswers(length);
            case DELIVER_REQUESTS_LATE -> link.deliverLate(length);
            case FREEZE_INSTANCE_BRIEFLY, FREEZE_RUNNER_BRIEFLY -> host.freeze(length);
            case FREEZE_INSTANCE, FREEZE_RUNNER -> interrupt.accept(() -> host.freeze(length));
            case CUT_OFF_INSTANCE, CUT_OFF_RUNNER ->
                interrupt.accept(() -> link.swallowAllDuring(
                        () -> links.get(links.size() - 1).swallowAllDuring(() -> Time.pause(length))));
            case STOP_INSTANCE -> estate.restart(host);
            default -> {
                interrupt.accept(host::kill);
                host.startAgain();
            }
        }
    }

    /** Leaders move in a third of the partitions, with the coordinators of groups and transactions among them. */
    private void strikeBroker(Site site, int node, Duration length) {
        Replicas replicas = new Replicas(site.brokers().admin());
        switch (this) {
            case MOVE_LEADERS ->
                untilNoTopicGoes(
                        () -> replicas.moveLeaders(partition -> Math.floorMod(partition.hashCode(), 3) == node));
            case KILL_BROKER -> {
                site.brokers().kill(node);
                site.revive();
                untilNoTopicGoes(replicas::awaitInSync);
            }
            default -> site.brokers().node(node).freezeFor(length);
        }
    }

    /** A step over all topics fails if an incident deletes one meanwhile. */
    private static void untilNoTopicGoes(Runnable step) {
        Estate.require("the brokers take a step", () -> {
            try {
                step.run();
                return true;
            } catch (IllegalStateException e) {
                LOG.info("It is tried again: {}", e.toString());
                return false;
            }
        });
    }

    /** Returns false, and does nothing, while another thread has the lock. */
    static boolean ifFree(Lock lock, Runnable fault) {
        if (!lock.tryLock()) {
            return false;
        }
        try {
            fault.run();
            return true;
        } finally {
            lock.unlock();
        }
    }
}
