package dev.twinkafka.internal.switchover;

import dev.twinkafka.internal.schema.Schemas;
import dev.twinkafka.internal.support.Threads;
import dev.twinkafka.internal.switchover.clients.FollowingClients;
import dev.twinkafka.internal.switchover.clients.Gate;
import dev.twinkafka.internal.switchover.protocol.Member;
import dev.twinkafka.internal.switchover.protocol.MoveLogs;
import dev.twinkafka.internal.switchover.protocol.Participant;
import dev.twinkafka.switchover.Switchover;
import dev.twinkafka.switchover.SwitchoverEvent;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Has one instance follow the active cluster. One thread decides, and never blocks, so that a call-off or a forced move
 * always lets sends go. Others do the work, in {@link Instance}.
 */
public final class Follower implements AutoCloseable {

    /** What the instance is, and has. */
    public record Application(
            String id,
            String name,
            boolean observer,
            Containers containers,
            Supplier<Schemas> schemas,
            Consumer<SwitchoverEvent> events) {}

    private static final Logger LOG = LoggerFactory.getLogger(Switchover.class);

    private final SwitchoverSettings settings;
    private final boolean observer;

    private final Gate gate;
    private final FollowingClients clients;
    private final Presence presence;
    private final Instance instance;
    private final Thread decider;
    private final Executor closers = task ->
            Threads.daemons("twin-kafka-switchover-close-").newThread(task).start();
    private final AtomicBoolean started = new AtomicBoolean();
    private volatile Participant.@Nullable Orders orders;
    private volatile boolean learning = true;
    private volatile boolean closed;

    public Follower(SwitchoverSettings settings, Application application) {
        this.settings = settings;
        this.gate = new Gate(
                settings.timeout().plus(settings.patience().multipliedBy(3)),
                settings.patience().multipliedBy(2),
                this::start);

        this.decider = Threads.daemons("twin-kafka-switchover-").newThread(this::keepDeciding);
        this.presence = new Presence(
                settings,
                application.id(),
                application.name(),
                application.observer(),
                this::report,
                () -> LockSupport.unpark(decider));
        this.clients =
                new FollowingClients(settings.primary(), settings.standby(), gate, presence.logs(), this::onProgress);
        this.instance = new Instance(settings, application, clients, presence);
        this.observer = application.observer();
    }

    public FollowingClients clients() {
        return clients;
    }

    public SwitchoverSettings settings() {
        return settings;
    }

    /** Whether it only watches, and has no clients that could be held. */
    public boolean isObserver() {
        return observer;
    }

    public MoveLogs logs() {
        return presence.logs();
    }

    public MoveLogs.@Nullable Active active() {
        Participant.Orders current = orders;
        return current == null ? null : current.active();
    }

    /** The first client to be used calls this, if that is before the application has started. */
    public void start() {
        if (started.compareAndSet(false, true)) {
            presence.start();
            decider.start();
            instance.start();
        }
    }

    /** Once containers exist, what they use is reported. Once the application is closing, none is started again. */
    public void running(boolean running) {
        instance.running(running);
    }

    private Presence.Report report() {
        return instance.report();
    }

    private void onProgress() {
        instance.wake();
    }

    private void keepDeciding() {
        while (!closed) {
            boolean busy = true;
            try {
                Participant.Orders next = presence.participant().decide(System.nanoTime());
                if (next.learning() && !learning) {
                    presence.nudge();
                }
                if (!next.learning()) {
                    obey(next);
                }
                learning = next.learning();
                busy = next.learning() || next.move() != null;
            } catch (RuntimeException | Error e) {
                // The last decision lapses by itself, so nothing goes on unchecked.
                learning = true;
                LOG.error(
                        "Switchover '{}' could not decide, and tries again: {}", settings.name(), clients.describe(e));
                LockSupport.parkNanos(TimeUnit.SECONDS.toNanos(1));
            }
            LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(busy ? 50 : 500));
        }
    }

    private void obey(Participant.Orders next) {
        Participant.Orders before = orders;
        boolean side = next.active().onStandby();
        boolean moved = before != null && before.active().onStandby() != side;
        boolean moveOver =
                before != null && before.move() != null && !before.moveId().equals(next.moveId());
        // Frozen through a move there and back, its consumers stand where the group no longer does.
        boolean missedTwo =
                before != null && next.active().epoch() - before.active().epoch() > 1;
        gate.update(side, next.moveId(), next.step(), presence.participant().validUntil(), () -> {
            if (moved || before == null) {
                clients.leave(
                        !side,
                        before != null && before.moveId().equals(next.active().move()) && before.move() != null);
            }
            if (missedTwo) {
                clients.leave(side, true);
            }
            if (moved || moveOver || before == null) {
                clients.detach(!side).forEach(closers::execute);
            }
        });
        orders = next;
        if (before == null || moved) {
            Stream.of(false, true).forEach(each -> settings.cluster(each).standingBy(each != side));
            LOG.info(
                    "Switchover '{}': the {} cluster is active, in epoch {}",
                    settings.name(),
                    settings.label(side),
                    next.active().epoch());
        }
        if (!next.confirmed() && (before == null || before.confirmed())) {
            LOG.warn(
                    "Switchover '{}': that the {} cluster is active is unconfirmed. {}",
                    settings.name(),
                    settings.label(side),
                    String.join(" ", presence.uncertainties()));
        }
        if (!next.equals(before)) {
            instance.ordered(next);
            presence.nudge();
        }
    }

    public Switchover.Status status(List<String> warnings) {
        Participant.Orders current = orders;
        if (current == null) {
            return new Switchover.Status(
                    settings.name(),
                    null,
                    null,
                    0,
                    false,
                    Switchover.Phase.LEARNING,
                    List.of(),
                    null,
                    presence.uncertainties());
        }
        boolean side = current.active().onStandby();
        return new Switchover.Status(
                settings.name(),
                settings.label(side),
                settings.label(!side),
                current.active().epoch(),
                current.confirmed() && !learning,
                learning ? Switchover.Phase.LEARNING : current.step().phase(),
                presence.logs().instances(side, System.nanoTime()).stream()
                        .map(Member::describe)
                        .toList(),
                presence.logs().of(side).lastCallOff(current.active().epoch()),
                Stream.of(presence.uncertainties(), instance.notRestarted(), warnings)
                        .flatMap(List::stream)
                        .toList());
    }

    @Override
    public void close() {
        closed = true;
        if (!started.compareAndSet(false, true)) {
            LockSupport.unpark(decider);
            instance.close();
            presence.close();
        }
    }
}
