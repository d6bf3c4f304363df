package dev.twinkafka.internal.switchover;

import dev.twinkafka.internal.support.Printable;
import dev.twinkafka.internal.support.Threads;
import dev.twinkafka.internal.switchover.clients.FollowingClients;
import dev.twinkafka.internal.switchover.protocol.Move;
import dev.twinkafka.internal.switchover.protocol.MoveLogs;
import dev.twinkafka.internal.switchover.protocol.Participant;
import dev.twinkafka.internal.switchover.protocol.Step;
import dev.twinkafka.internal.switchover.protocol.Uses;
import dev.twinkafka.switchover.Switchover;
import dev.twinkafka.switchover.SwitchoverEvent;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Has one instance's listeners and events keep up with the decisions, on a thread of its own, and says where it stands. */
final class Instance implements AutoCloseable {

    private static final Logger LOG = LoggerFactory.getLogger(Switchover.class);

    private final SwitchoverSettings settings;

    private final Follower.Application application;

    private final FollowingClients clients;

    private final Listeners listeners;

    private final Presence presence;

    private final Thread thread;

    private volatile Participant.@Nullable Orders orders;

    private volatile @Nullable MoveSteps steps;

    private volatile Uses uses = Uses.NOTHING;

    private volatile boolean running;

    private volatile boolean started;

    private volatile boolean closed;

    private MoveLogs.@Nullable Active settled;

    Instance(
            SwitchoverSettings settings,
            Follower.Application application,
            FollowingClients clients,
            Presence presence) {
        this.settings = settings;
        this.application = application;
        this.clients = clients;
        this.listeners = new Listeners(application.containers(), clients);
        this.presence = presence;
        this.thread = Threads.daemons("twin-kafka-switchover-instance-").newThread(this::keepWorking);
    }

    void start() {
        thread.start();
    }

    void running(boolean value) {
        running = value;
        started |= value;
    }

    void ordered(Participant.Orders next) {
        orders = next;
        wake();
    }

    void wake() {
        LockSupport.unpark(thread);
        Optional.ofNullable(steps).ifPresent(MoveSteps::wake);
    }

    Presence.Report report() {
        Participant.Orders current = orders;
        if (current == null) {
            return Presence.Report.NOTHING;
        }
        MoveSteps move = steps;
        MoveSteps.Progress done = move != null && move.move().id().equals(current.moveId())
                ? move.progress()
                : new MoveSteps.Progress(Step.NONE, current.move() == null ? notRestarted() : List.of());
        return new Presence.Report(
                current.active().epoch(),
                current.moveId(),
                done.step(),
                done.problems(),
                uses,
                current.callOff() == null
                        ? null
                        : current.callOff() + " " + application.name() + " (" + application.id()
                                + ") called it off in the phase "
                                + current.step().phase() + ".");
    }

    List<String> notRestarted() {
        return running ? listeners.notRestarted() : List.of();
    }

    private void keepWorking() {
        while (!closed) {
            Participant.Orders current = orders;
            boolean restarting = !notRestarted().isEmpty();
            try {
                if (current != null) {
                    work(current);
                }
            } catch (RuntimeException | Error e) {
                LOG.error(
                        "Switchover '{}' failed on this instance, and is tried again: {}",
                        settings.name(),
                        clients.describe(e));
                LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(500));
            }
            if (restarting && notRestarted().isEmpty()) {
                presence.nudge();
            }
            LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(restarting ? 20 : 1_000));
        }
        Optional.ofNullable(steps).ifPresent(MoveSteps::end);
    }

    private void work(Participant.Orders current) {
        settle(current);
        if (running && !current.step().reaches(Step.PAUSE)) {
            listeners.restart();
        }
        Move move = current.move();
        MoveSteps known = steps;
        if (move == null) {
            Uses before = uses;
            if (!lookAtUses(Map.of()).equals(before)) {
                presence.nudge();
            }
        } else if (known != null) {
            known.ordered(move);
        } else {
            MoveSteps begun = new MoveSteps(
                    settings,
                    application,
                    clients,
                    listeners,
                    () -> started,
                    () -> lookAtUses(clients.acknowledged()),
                    presence::nudge,
                    move,
                    current.active().onStandby());
            steps = begun;
            begun.start();
        }
    }

    /** Closes the books on a move that is over, or that this instance missed. */
    private void settle(Participant.Orders current) {
        boolean now = current.active().onStandby();
        boolean moved = settled != null && settled.onStandby() != now;
        settled = current.active();
        MoveSteps before = steps;
        boolean over = before != null && !before.move().id().equals(current.moveId());
        if (before != null && over) {
            steps = null;
            before.end();
        }
        if (moved) {
            announceQuietly(
                    new SwitchoverEvent(Switchover.Phase.MOVED, settings.label(!now), settings.label(now), null));
        } else if (before != null && over && !before.move().dryRun()) {
            String reason = Optional.ofNullable(
                            presence.logs().of(now).move(before.move().id()))
                    .map(Move::callOff)
                    .orElse("A forced move came first.");
            LOG.warn(
                    "Switchover '{}': the move to the {} cluster was called off. {}",
                    settings.name(),
                    settings.label(!now),
                    Printable.of(reason, 2_000));
            announceQuietly(new SwitchoverEvent(
                    Switchover.Phase.CALLED_OFF, settings.label(now), settings.label(!now), reason));
        }
    }

    private synchronized Uses lookAtUses(Map<TopicPartition, Long> acknowledged) {
        Set<String> written = clients.written();
        written.addAll(application.containers().declaredTopics());
        uses = new Uses(
                written,
                listeners.groups(),
                started
                        && clients.usesRegistry()
                        && application
                                .schemas()
                                .get()
                                .registriesDiffer(
                                        settings.primary().clusterName(),
                                        settings.standby().clusterName()),
                acknowledged);
        return uses;
    }

    /** What has happened cannot be undone by a listener that fails. */
    private void announceQuietly(SwitchoverEvent event) {
        try {
            application.events().accept(event);
        } catch (RuntimeException e) {
            LOG.error("A listener of {} failed", event.phase(), e);
        }
    }

    @Override
    public void close() {
        closed = true;
        LockSupport.unpark(thread);
    }
}
