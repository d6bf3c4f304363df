package dev.twinkafka.internal.switchover;

import dev.twinkafka.internal.support.Printable;
import dev.twinkafka.internal.support.Threads;
import dev.twinkafka.internal.switchover.clients.FollowingClients;
import dev.twinkafka.internal.switchover.protocol.Move;
import dev.twinkafka.internal.switchover.protocol.Step;
import dev.twinkafka.internal.switchover.protocol.Uses;
import dev.twinkafka.switchover.Switchover;
import dev.twinkafka.switchover.SwitchoverEvent;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Does what each step of a move asks of one instance, and says how far it has come. Each move has a thread of its own, so
 * whatever hangs in one holds up neither the next move nor the restart of listeners.
 */
final class MoveSteps {

    record Progress(Step step, List<String> problems) {}

    private static final Logger LOG = LoggerFactory.getLogger(Switchover.class);

    /** So that the call-off has this instance's reason, and not just a timeout. */
    private static final Duration MARGIN = Duration.ofMillis(700);

    private final SwitchoverSettings settings;

    private final Follower.Application application;

    private final FollowingClients clients;

    private final Listeners listeners;

    private final BooleanSupplier started;

    private final Supplier<Uses> uses;

    private final Runnable onProgress;

    private final boolean from;

    private final Thread thread;

    private volatile Move move;

    private volatile Progress progress = new Progress(Step.NONE, List.of());

    private volatile boolean over;

    /**
     * @param started whether the application's containers exist yet
     * @param uses looks at the application's clients, for the next report
     * @param from whether the move is from the standby
     */
    MoveSteps(
            SwitchoverSettings settings,
            Follower.Application application,
            FollowingClients clients,
            Listeners listeners,
            BooleanSupplier started,
            Supplier<Uses> uses,
            Runnable onProgress,
            Move move,
            boolean from) {
        this.settings = settings;
        this.application = application;
        this.clients = clients;
        this.listeners = listeners;
        this.started = started;
        this.uses = uses;
        this.onProgress = onProgress;
        this.move = move;
        this.from = from;
        this.thread = Threads.daemons("twin-kafka-switchover-move-").newThread(this::work);
    }

    void start() {
        thread.start();
    }

    Move move() {
        return move;
    }

    Progress progress() {
        return progress;
    }

    void ordered(Move next) {
        move = next;
        wake();
    }

    void wake() {
        LockSupport.unpark(thread);
    }

    /** Also ends a flush or a check that waits for a broker. */
    void end() {
        over = true;
        thread.interrupt();
    }

    private void work() {
        for (Step step : List.of(Step.CHECK, Step.PAUSE, Step.HOLD)) {
            await(() -> move.step().reaches(step));
            if (over || !progress.problems().isEmpty()) {
                return;
            }
            try {
                if (!move.dryRun()) {
                    application
                            .events()
                            .accept(new SwitchoverEvent(
                                    step.phase(), settings.label(from), settings.label(!from), null));
                }
                List<String> problems = complete(step);
                uses.get();
                advance(step, problems);
            } catch (RuntimeException | Error e) {
                if (!over) {
                    String error = clients.describe(e);
                    LOG.error("Switchover '{}' failed on this instance: {}", settings.name(), error);
                    advance(step, List.of("It failed with " + error));
                }
            }
        }
    }

    private List<String> complete(Step step) {
        clients.gate().hold(move.id(), step);
        switch (step) {
            case CHECK -> {
                return application.observer() ? List.of() : check();
            }
            case PAUSE -> {
                return awaitNone(() -> listeners.notRestingIn(move.id()), move.pausedAt());
            }
            default -> {
                await(() -> clients.gate().drain(() -> clients.flush(from)));
                return List.of();
            }
        }
    }

    /** It waits for what the move would wait for, while all goes on. */
    private List<String> check() {
        long began = System.nanoTime();
        List<String> starting = awaitNone(
                () -> started.getAsBoolean() ? List.of() : List.of("It is still starting. Ask again."), began);
        if (!starting.isEmpty()) {
            return starting;
        }
        listeners.matchPatterns(() -> settings.cluster(from).readingAdmin());
        List<String> problems = new ArrayList<>(listeners.obstacles(limit()));
        problems.addAll(StandbyCheck.run(
                settings.cluster(!from),
                !from,
                uses.get(),
                clients,
                application.schemas().get()));
        return !problems.isEmpty()
                ? problems
                : awaitNone(
                        () -> Stream.of(
                                        listeners.unfinishedSince(began),
                                        clients.gate().transactionsOpenSince(began))
                                .flatMap(List::stream)
                                .toList(),
                        began);
    }

    private Duration limit() {
        return Collections.min(List.of(settings.timeout(), move.timeout())).minus(MARGIN);
    }

    private List<String> awaitNone(Supplier<List<String>> problems, long since) {
        await(() -> problems.get().isEmpty() || System.nanoTime() - since >= limit().toNanos());
        return System.nanoTime() - since >= limit().toNanos() ? problems.get() : List.of();
    }

    private void await(BooleanSupplier done) {
        while (!over && !done.getAsBoolean()) {
            LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(5));
        }
    }

    private void advance(Step step, List<String> problems) {
        progress = new Progress(
                step,
                problems.stream()
                        .map(problem -> Printable.of(problem, 1_000))
                        .limit(20)
                        .toList());
        onProgress.run();
    }
}
