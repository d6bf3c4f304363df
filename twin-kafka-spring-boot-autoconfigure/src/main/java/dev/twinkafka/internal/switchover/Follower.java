package dev.twinkafka.internal.switchover;

import dev.twinkafka.internal.schema.Schemas;
import dev.twinkafka.internal.support.Threads;
import dev.twinkafka.internal.switchover.clients.FollowingClients;
import dev.twinkafka.internal.switchover.clients.Gate;
import dev.twinkafka.internal.switchover.protocol.Member;
import dev.twinkafka.internal.switchover.protocol.MoveLogs;
import dev.twinkafka.internal.switchover.protocol.Participant;
import dev.twinkafka.switchover.Switchover;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.context.ApplicationEventPublisher;
import org.springframework.kafka.listener.MessageListenerContainer;

/**
 * Has one instance follow the active cluster. One thread decides, and never blocks, so that a call-off or a forced move
 * always lets sends go. Another does the work of each step, in {@link MoveSteps}.
 */
public final class Follower implements AutoCloseable {

    /** What the instance is, and has. */
    public record Application(
            String id,
            String name,
            boolean observer,
            Supplier<List<MessageListenerContainer>> containers,
            Supplier<Set<String>> declaredTopics,
            Supplier<Schemas> schemas,
            ApplicationEventPublisher events) {}

    private static final Logger LOG = LoggerFactory.getLogger(Switchover.class);

    private final SwitchoverSettings settings;
    private final Gate gate;
    private final FollowingClients clients;
    private final Presence presence;
    private final MoveSteps steps;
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
        this.clients = new FollowingClients(settings.primary(), settings.standby(), gate);
        this.decider = Threads.daemons("twin-kafka-switchover-").newThread(this::keepDeciding);
        this.presence = new Presence(
                settings,
                application.id(),
                application.name(),
                application.observer(),
                this::report,
                () -> LockSupport.unpark(decider));
        this.steps = new MoveSteps(settings, application, clients, presence);
    }

    public FollowingClients clients() {
        return clients;
    }

    public SwitchoverSettings settings() {
        return settings;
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
            steps.start();
        }
    }

    /** Once containers exist, what they use is reported. Once the application is closing, none is started again. */
    public void running(boolean running) {
        steps.running(running);
    }

    private Presence.Report report() {
        return steps.report(orders);
    }

    private void keepDeciding() {
        while (!closed) {
            long now = System.nanoTime();
            Participant.Orders next = presence.participant().decide(now);
            if (next.learning() && !learning) {
                presence.nudge();
            }
            learning = next.learning();
            if (!next.learning()) {
                obey(next, now);
            }
            LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(next.learning() || next.move() != null ? 50 : 500));
        }
    }

    private void obey(Participant.Orders next, long now) {
        Participant.Orders before = orders;
        boolean side = next.active().onStandby();
        boolean moved = before != null && before.active().onStandby() != side;
        boolean moveOver =
                before != null && before.move() != null && !before.moveId().equals(next.moveId());
        gate.update(side, next.moveId(), next.step(), now + Participant.VALIDITY.toNanos(), () -> {
            if (moved || moveOver || before == null) {
                clients.abandonConsumers(!side);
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
                    String.join(" ", silences()));
        }
        if (!next.equals(before)) {
            steps.ordered(next);
            presence.nudge();
        }
    }

    private List<String> silences() {
        return Stream.of(false, true)
                .map(presence::silence)
                .filter(Objects::nonNull)
                .toList();
    }

    public Switchover.Status status(List<String> warnings) {
        Participant.Orders current = orders;
        if (current == null) {
            return new Switchover.Status(
                    settings.name(), null, null, 0, false, Switchover.Phase.LEARNING, List.of(), null, silences());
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
                Stream.of(silences(), steps.failures(), warnings)
                        .flatMap(List::stream)
                        .toList());
    }

    @Override
    public void close() {
        closed = true;
        if (!started.compareAndSet(false, true)) {
            LockSupport.unpark(decider);
            steps.close();
            presence.close();
        }
    }
}
