package dev.twinkafka.internal.switchover;

import static java.util.Objects.requireNonNull;

import dev.twinkafka.internal.support.Printable;
import dev.twinkafka.internal.support.Threads;
import dev.twinkafka.internal.switchover.clients.FollowingClients;
import dev.twinkafka.internal.switchover.protocol.Move;
import dev.twinkafka.internal.switchover.protocol.Participant;
import dev.twinkafka.internal.switchover.protocol.Step;
import dev.twinkafka.internal.switchover.protocol.Uses;
import dev.twinkafka.switchover.Switchover;
import dev.twinkafka.switchover.SwitchoverEvent;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Does what each step of a move asks of one instance, on a thread of its own, and says how far it has come. */
final class MoveSteps implements AutoCloseable {

    private record Progress(long epoch, String move, Step step, List<String> problems) {}

    private static final Logger LOG = LoggerFactory.getLogger(Switchover.class);

    private final SwitchoverSettings settings;
    private final Follower.Application application;
    private final FollowingClients clients;
    private final Listeners listeners;
    private final Presence presence;
    private final Thread thread;
    private volatile Participant.@Nullable Orders orders;
    private volatile Progress progress = new Progress(0, "", Step.NONE, List.of());
    private volatile Uses uses = Uses.NOTHING;
    private volatile boolean running;
    private volatile boolean closed;
    private @Nullable Boolean side;
    private @Nullable Move move;
    private Step announced = Step.NONE;

    MoveSteps(
            SwitchoverSettings settings,
            Follower.Application application,
            FollowingClients clients,
            Presence presence) {
        this.settings = settings;
        this.application = application;
        this.clients = clients;
        this.listeners = new Listeners(application.containers(), clients);
        this.presence = presence;
        this.thread = Threads.daemons("twin-kafka-switchover-steps-").newThread(this::keepWorking);
    }

    void start() {
        thread.start();
    }

    void running(boolean value) {
        running = value;
    }

    void ordered(Participant.Orders next) {
        orders = next;
        LockSupport.unpark(thread);
    }

    Presence.Report report(Participant.@Nullable Orders current) {
        Progress done = progress;
        String id = current == null ? "" : current.moveId();
        boolean same = done.move().equals(id);
        return new Presence.Report(
                done.epoch(),
                id,
                same ? done.step() : Step.NONE,
                same ? done.problems() : List.of(),
                uses,
                current == null || current.callOff() == null
                        ? null
                        : current.callOff() + " " + application.name() + " (" + application.id()
                                + ") called it off, having completed " + (same ? done.step() : Step.NONE).phase()
                                + " in the phase " + current.step().phase() + ".");
    }

    List<String> failures() {
        return listeners.failures();
    }

    private void keepWorking() {
        while (!closed) {
            Participant.Orders current = orders;
            try {
                if (current != null) {
                    work(current);
                }
            } catch (RuntimeException e) {
                String error = settings.primary().describe(e, settings.standby());
                LOG.error("Switchover '{}' failed on this instance: {}", settings.name(), error);
                advance(progress.step(), List.of("It failed with " + error));
                LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(500));
            }
            boolean busy =
                    listeners.waiting() || (current != null && !progress.step().reaches(current.step()));
            LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(busy ? 5 : 1_000));
        }
    }

    private void work(Participant.Orders current) {
        settle(current);
        if (running && !progress.step().reaches(Step.PAUSE)) {
            lookAtUses();
        }
        if (running && !current.step().reaches(Step.PAUSE)) {
            listeners.restart();
        }
        while (current == orders
                && !progress.step().reaches(current.step())
                && progress.problems().isEmpty()) {
            Step next = Step.values()[progress.step().ordinal() + 1];
            if (!complete(next, current)) {
                return;
            }
        }
    }

    /** Closes the books on a move that is over, or that this instance missed. */
    private void settle(Participant.Orders current) {
        boolean now = current.active().onStandby();
        boolean moved = side != null && side != now;
        Move before = move;
        if (side != null
                && !moved
                && progress.move().equals(current.moveId())
                && progress.epoch() == current.active().epoch()) {
            return;
        }
        side = now;
        move = current.move();
        announced = Step.NONE;
        if (moved || clients.hasConsumersOn(!now)) {
            listeners.stop();
        }
        clients.forgetFailedCommits();
        progress = new Progress(current.active().epoch(), current.moveId(), Step.NONE, List.of());
        presence.nudge();
        if (moved) {
            announceQuietly(
                    new SwitchoverEvent(Switchover.Phase.MOVED, settings.label(!now), settings.label(now), null));
        } else if (before != null && !before.dryRun()) {
            String reason = Optional.ofNullable(presence.logs().of(now).move(before.id()))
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

    private boolean complete(Step step, Participant.Orders current) {
        boolean from = current.active().onStandby();
        if (!announced.reaches(step) && !requireNonNull(current.move()).dryRun()) {
            announced = step;
            application
                    .events()
                    .publishEvent(new SwitchoverEvent(step.phase(), settings.label(from), settings.label(!from), null));
        }
        List<String> problems = new ArrayList<>();
        switch (step) {
            case CHECK -> {
                problems.addAll(running ? listeners.strays() : List.of());
                problems.addAll(
                        application.observer()
                                ? List.of()
                                : StandbyCheck.run(
                                        settings.cluster(!from),
                                        !from,
                                        uses,
                                        clients,
                                        application.schemas().get()));
            }
            case PAUSE -> {
                if (!listeners.awaitAcknowledgements() || !listeners.stop()) {
                    return false;
                }
                clients.failedCommits()
                        .forEach(group -> problems.add("The group " + Printable.quoted(group)
                                + " could not commit its last offsets. See its log, and ask again."));
            }
            default -> {
                clients.gate().hold(current.moveId());
                if (!clients.gate().drain(() -> clients.flush(from))) {
                    return false;
                }
                uses = uses.and(new Uses(clients.written(), Map.of(), Set.of(), Set.of(), false));
            }
        }
        advance(step, problems);
        return true;
    }

    private void advance(Step step, List<String> problems) {
        progress = new Progress(
                progress.epoch(),
                progress.move(),
                step,
                problems.stream()
                        .map(problem -> Printable.of(problem, 1_000))
                        .limit(20)
                        .toList());
        presence.nudge();
    }

    private void lookAtUses() {
        Set<String> written = clients.written();
        written.addAll(application.declaredTopics().get());
        uses = new Uses(
                written,
                listeners.groups(),
                clients.staticMembers(),
                clients.consumerTokens(),
                clients.usesRegistry()
                        && application
                                .schemas()
                                .get()
                                .registriesDiffer(
                                        settings.primary().clusterName(),
                                        settings.standby().clusterName()));
    }

    /** What has happened cannot be undone by a listener that fails. */
    private void announceQuietly(SwitchoverEvent event) {
        try {
            application.events().publishEvent(event);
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
