package dev.twinkafka.internal.switchover;

import dev.twinkafka.internal.support.Printable;
import dev.twinkafka.internal.support.Threads;
import dev.twinkafka.internal.switchover.clients.FollowingClients;
import dev.twinkafka.internal.switchover.protocol.InstanceClients;
import dev.twinkafka.internal.switchover.protocol.InstanceState;
import dev.twinkafka.internal.switchover.protocol.Sample;
import dev.twinkafka.internal.switchover.protocol.Step;
import dev.twinkafka.internal.switchover.protocol.Uses;
import dev.twinkafka.switchover.Switchover;
import dev.twinkafka.switchover.SwitchoverEvent;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Does what the protocol asks of one application. Each task has a thread of its own, so whatever hangs in one move holds
 * up neither the next nor the restart of listeners.
 */
final class Instance implements InstanceClients, AutoCloseable {

    private static final Logger LOG = LoggerFactory.getLogger(Switchover.class);

    private final SwitchoverSettings settings;
    private final Follower.Application application;
    private final FollowingClients clients;
    private final Listeners listeners;
    private final Runnable onProgress;
    private final ExecutorService tasks = Executors.newCachedThreadPool(Threads.daemons("twin-kafka-switchover-move-"));

    /** One thread, so that the application hears of an outcome before its listeners start. */
    private final ScheduledExecutorService upkeep =
            Executors.newSingleThreadScheduledExecutor(Threads.daemons("twin-kafka-switchover-instance-"));

    private final AtomicBoolean keepUpQueued = new AtomicBoolean();

    /** The protocol's thread owns it. */
    private CompletableFuture<Void> nextState = new CompletableFuture<>();

    private volatile Uses uses = Uses.NOTHING;
    /** From the check of a move until they have been reported. */
    private volatile Map<TopicPartition, Sample> samples = Map.of();

    private volatile boolean running;
    private volatile boolean started;

    /** @param onProgress is called when a task has ended, or there may be something else to report */
    Instance(
            SwitchoverSettings settings,
            Follower.Application application,
            FollowingClients clients,
            Runnable onProgress) {
        this.settings = settings;
        this.application = application;
        this.clients = clients;
        this.listeners = new Listeners(application.containers(), clients, () -> running);
        this.onProgress = onProgress;
    }

    void start() {
        upkeep.scheduleWithFixedDelay(this::keepUp, 0, 1, TimeUnit.SECONDS);
    }

    void running(boolean value) {
        running = value;
        started |= value;
    }

    Uses uses() {
        return uses;
    }

    List<String> notRestarted() {
        return running ? both(listeners.notRestarted(), RebuiltClient::notRestarted) : List.of();
    }

    private Stream<RebuiltClient> rebuilt() {
        return application.containers().rebuilt().stream();
    }

    private List<String> both(List<String> ofListeners, Function<RebuiltClient, Optional<String>> question) {
        return Stream.concat(ofListeners.stream(), rebuilt().map(question).flatMap(Optional::stream))
                .toList();
    }

    /** After a consumer has opened or closed. */
    void keepUpSoon() {
        if (keepUpQueued.compareAndSet(false, true)) {
            later(() -> {
                keepUpQueued.set(false);
                keepUp();
            });
        }
    }

    private void later(Runnable work) {
        try {
            upkeep.execute(work);
        } catch (RejectedExecutionException closed) {
            LOG.debug("Switchover '{}' has stopped", settings.name());
        }
    }

    private void keepUp() {
        InstanceState state = clients.gate().state();
        try {
            boolean pausing = state instanceof InstanceState.Moving moving
                    && moving.move().step().reaches(Step.PAUSE);
            if (running && state instanceof InstanceState.Leased && !pausing) {
                listeners.restart();
            }
            if (!(state.known() instanceof InstanceState.Moving)) {
                samples = Map.of();
                look(Map.of());
            }
        } catch (RuntimeException | Error e) {
            LOG.error(
                    "Switchover '{}' failed on this instance, and is tried again: {}",
                    settings.name(),
                    clients.describe(e));
        }
        onProgress.run();
    }

    private synchronized Uses look(Map<TopicPartition, Long> acknowledged) {
        Set<String> written = clients.written();
        Map<String, Uses.Group> groups = listeners.groups();
        Set<String> read = rebuilt()
                .map(RebuiltClient::uses)
                .reduce(Uses.of(Set.of(), groups, Map.of()), Uses::and)
                .topics();
        // One that it declares and reads is taken for an input until it is written.
        application.containers().declaredTopics().stream()
                .filter(topic -> !read.contains(topic))
                .forEach(written::add);
        Uses own = new Uses(
                written,
                groups,
                started
                        && clients.usesRegistry()
                        && application
                                .schemas()
                                .get()
                                .registriesDiffer(
                                        settings.primary().clusterName(),
                                        settings.standby().clusterName()),
                acknowledged,
                samples,
                Map.of());
        uses = rebuilt().map(RebuiltClient::uses).reduce(own, Uses::and);
        return uses;
    }

    @Override
    public void stateChanged() {
        clients.gate().stateChanged();
        rebuilt().forEach(RebuiltClient::stateChanged);
        nextState.complete(null);
    }

    @Override
    public void leave(boolean onStandby, boolean answers) {
        clients.leave(onStandby, answers);
    }

    @Override
    public void closeProducers(boolean onStandby) {
        clients.detach(onStandby)
                .forEach(close -> Threads.daemons("twin-kafka-switchover-close-")
                        .newThread(close)
                        .start());
    }

    @Override
    public Task announce(Step step, boolean fromStandby) {
        Future<?> earlierEvents = upkeep.submit(() -> {});
        return task(() -> {
            earlierEvents.get();
            application
                    .events()
                    .accept(new SwitchoverEvent(
                            step.phase(), settings.label(fromStandby), settings.label(!fromStandby), null));
            return List.of();
        });
    }

    @Override
    public void announceMoved(boolean toStandby) {
        announceOutcome(new SwitchoverEvent(
                Switchover.Phase.MOVED, settings.label(!toStandby), settings.label(toStandby), null));
    }

    @Override
    public void announceCalledOff(boolean onStandby, String reason) {
        LOG.warn(
                "Switchover '{}': the move to the {} cluster was called off. {}",
                settings.name(),
                settings.label(!onStandby),
                Printable.of(reason, 2_000));
        announceOutcome(new SwitchoverEvent(
                Switchover.Phase.CALLED_OFF, settings.label(onStandby), settings.label(!onStandby), reason));
    }

    /** What has happened cannot be undone by a listener that fails. */
    private void announceOutcome(SwitchoverEvent event) {
        // Its listeners may ask for the status, which has the outcome only with the next state.
        CompletableFuture<Void> entered = nextState.isDone() ? new CompletableFuture<>() : nextState;
        nextState = entered;
        later(() -> {
            try {
                entered.join();
                application.events().accept(event);
            } catch (RuntimeException | Error e) {
                LOG.error("A listener of {} failed", event.phase(), e);
            }
        });
    }

    @Override
    public boolean hasStarted() {
        return started || application.identity().observer();
    }

    @Override
    public Task check(boolean fromStandby, Duration limit) {
        return task(() -> {
            if (application.identity().observer()) {
                return List.of();
            }
            listeners.matchPatterns(() -> settings.cluster(fromStandby).readingAdmin());
            List<String> problems = new ArrayList<>(both(listeners.obstacles(limit), RebuiltClient::obstacle));
            samples = Map.of();
            Uses used = look(clients.acknowledged());
            try (SendSampler sampler = new SendSampler(clients, fromStandby)) {
                sampler.begin(used.written());
                problems.addAll(StandbyCheck.run(
                        settings.cluster(!fromStandby),
                        !fromStandby,
                        used,
                        clients,
                        application.schemas().get()));
                samples = sampler.finish();
            }
            return problems;
        });
    }

    @Override
    public List<String> unfinishedSince(long time) {
        return Stream.concat(
                        listeners.unfinishedSince(time).stream(), clients.gate().transactionsOpenSince(time).stream())
                .toList();
    }

    @Override
    public List<String> notRestingIn(String move) {
        return both(listeners.notRestingIn(move), RebuiltClient::notResting);
    }

    @Override
    public OptionalInt quietAfterLateSends() {
        return clients.gate().quietAfterLateSends();
    }

    @Override
    public Task flush(boolean onStandby) {
        samples = Map.of();
        return task(() -> {
            clients.flush(onStandby);
            return List.of();
        });
    }

    @Override
    public Task lookAtUses() {
        return task(() -> {
            look(clients.acknowledged());
            return List.of();
        });
    }

    private Task task(Callable<List<String>> work) {
        CompletableFuture<List<String>> problems = new CompletableFuture<>();
        Future<?> run = tasks.submit(() -> {
            try {
                problems.complete(work.call());
            } catch (Exception | Error e) {
                String error = clients.describe(e);
                if (problems.complete(List.of("It failed with " + error))) {
                    LOG.error("Switchover '{}' failed on this instance: {}", settings.name(), error);
                }
            }
            onProgress.run();
        });
        return new Task() {
            @Override
            public @Nullable List<String> problems() {
                return problems.isDone() ? problems.join() : null;
            }

            /** Also ends a flush or a check that waits for a broker. */
            @Override
            public void cancel() {
                problems.complete(List.of());
                run.cancel(true);
            }
        };
    }

    @Override
    public void close() {
        upkeep.shutdown();
        tasks.shutdownNow();
    }
}
