package dev.twinkafka.internal.switchover;

import dev.twinkafka.internal.problem.Problem;
import dev.twinkafka.internal.schema.Schemas;
import dev.twinkafka.internal.support.Threads;
import dev.twinkafka.internal.switchover.clients.FollowingClients;
import dev.twinkafka.internal.switchover.clients.Gate;
import dev.twinkafka.internal.switchover.protocol.ActiveCluster;
import dev.twinkafka.internal.switchover.protocol.InstanceProtocol;
import dev.twinkafka.internal.switchover.protocol.InstanceState;
import dev.twinkafka.internal.switchover.protocol.Member;
import dev.twinkafka.internal.switchover.protocol.MoveLogs;
import dev.twinkafka.internal.switchover.protocol.Participant;
import dev.twinkafka.internal.switchover.protocol.Report;
import dev.twinkafka.switchover.Switchover;
import dev.twinkafka.switchover.SwitchoverEvent;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Has one instance follow the active cluster: one thread advances its {@link InstanceProtocol}, and {@link Instance} does the work. */
public final class Follower implements AutoCloseable {

    /** What the instance is, and has. */
    public record Application(
            Participant.Identity identity,
            Containers containers,
            Supplier<Schemas> schemas,
            Consumer<SwitchoverEvent> events,
            Runnable learnRetirements) {}

    private static final Logger LOG = LoggerFactory.getLogger(Switchover.class);

    private final SwitchoverSettings settings;
    private final boolean observer;
    private final Runnable learnRetirements;
    private final FollowingClients clients;
    private final Presence presence;
    private final Instance instance;
    private final InstanceProtocol protocol;
    private final Thread decider;
    private final AtomicBoolean started = new AtomicBoolean();
    private volatile boolean closed;

    public Follower(SwitchoverSettings settings, Application application) {
        this.settings = settings;
        this.learnRetirements = application.learnRetirements();
        this.observer = application.identity().observer();
        this.decider = Threads.daemons("twin-kafka-switchover-").newThread(this::keepDeciding);
        this.presence =
                new Presence(settings, List.of(settings.name()), application.identity(), this::report, this::wake);
        Gate gate = new Gate(
                this::state,
                System::nanoTime,
                settings.timeout().plus(settings.patience().multipliedBy(3)),
                settings.patience().multipliedBy(2),
                this::start);
        this.clients = new FollowingClients(
                settings.primary(),
                settings.standby(),
                gate,
                presence.participant().logs(),
                this::onProgress);
        this.instance = new Instance(settings, application, clients, this::wake);
        this.protocol = new InstanceProtocol(presence.participant(), instance);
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
        return presence.participant().logs();
    }

    private InstanceState state() {
        return protocol.state();
    }

    /** Null until it is first learned. */
    public MoveLogs.@Nullable Active active() {
        return state().active();
    }

    /** Whether the application works on the other of its two clusters. */
    public boolean isStandingBy(boolean standby) {
        return active() != null && state().onStandby() != standby;
    }

    /** The first client to be used calls this, if that is before the application has started. */
    public void start() {
        if (started.compareAndSet(false, true)) {
            learnRetirements.run();
            presence.start();
            instance.start();
            decider.start();
        }
    }

    /** Once containers exist, what they use is reported. Once the application is closing, none is started again. */
    public void running(boolean running) {
        instance.running(running);
    }

    private Report report() {
        return protocol.report(instance::uses, instance::notRestarted);
    }

    private void wake() {
        LockSupport.unpark(decider);
    }

    private void onProgress() {
        instance.keepUpSoon();
        wake();
    }

    private void keepDeciding() {
        Report reported = Report.NOTHING;
        while (!closed) {
            try {
                InstanceState before = state();
                protocol.advance(System.nanoTime());
                Report report = report();
                if (!report.equals(reported) || before.getClass() != state().getClass()) {
                    presence.nudge();
                    instance.keepUpSoon();
                }
                reported = report;
                logChanges(before.known(), state().known());
            } catch (RuntimeException | Error e) {
                // The lease runs out by itself, so nothing goes on unchecked.
                if (!closed) {
                    LOG.error(
                            "Switchover '{}' could not decide, and tries again: {}",
                            settings.name(),
                            clients.describe(e));
                }
                LockSupport.parkNanos(TimeUnit.SECONDS.toNanos(1));
            }
            LockSupport.parkNanos(protocol.nextLookWithin().toNanos());
        }
    }

    private void logChanges(InstanceState.@Nullable Leased before, InstanceState.@Nullable Leased now) {
        if (now == null) {
            return;
        }
        String label = settings.label(now.onStandby());
        if (before == null || before.onStandby() != now.onStandby()) {
            LOG.info(
                    "Switchover '{}': the {} cluster is active, in epoch {}",
                    settings.name(),
                    label,
                    now.lease().active().epoch());
        }
        if (!now.lease().confirmed() && (before == null || before.lease().confirmed())) {
            LOG.warn(
                    "Switchover '{}': that the {} cluster is active is unconfirmed. {}",
                    settings.name(),
                    label,
                    String.join(" ", presence.uncertainties()));
        }
    }

    /** What its status warns of. */
    public List<Problem> problems() {
        return Stream.concat(
                        presence.doubts().stream(),
                        instance.notRestarted().stream().map(Problem::blocked))
                .toList();
    }

    public Switchover.Status status(List<String> warnings) {
        InstanceState state = state();
        InstanceState.Leased known = state.known();
        if (known == null) {
            // It may have read of a move, and still be waiting for the cluster that this was to.
            MoveLogs.Active read = logs().active();
            boolean moved = read.epoch() > 0
                    && read.certainty() != ActiveCluster.Certainty.ELSEWHERE
                    && presence.silence(read.onStandby()) != null
                    && presence.silence(!read.onStandby()) == null;
            return new Switchover.Status(
                    settings.name(),
                    moved ? settings.label(read.onStandby()) : null,
                    moved ? settings.label(!read.onStandby()) : null,
                    moved ? read.epoch() : 0,
                    false,
                    Switchover.Phase.LEARNING,
                    List.of(),
                    null,
                    presence.uncertainties());
        }
        boolean side = known.onStandby();
        long epoch = known.lease().active().epoch();
        boolean sure = !(state instanceof InstanceState.Unsure) && known.isSure(System.nanoTime());
        return new Switchover.Status(
                settings.name(),
                settings.label(side),
                settings.label(!side),
                epoch,
                sure && known.lease().confirmed(),
                !sure
                        ? Switchover.Phase.LEARNING
                        : known instanceof InstanceState.Moving moving
                                ? moving.move().step().phase()
                                : Switchover.Phase.IDLE,
                logs().instances(side, System.nanoTime()).stream()
                        .map(Member::describe)
                        .toList(),
                logs().of(side).lastCallOff(epoch),
                Stream.concat(Problem.messages(problems()).stream(), warnings.stream())
                        .toList());
    }

    @Override
    public void close() {
        closed = true;
        if (!started.compareAndSet(false, true)) {
            wake();
            instance.close();
            presence.close();
        }
    }
}
