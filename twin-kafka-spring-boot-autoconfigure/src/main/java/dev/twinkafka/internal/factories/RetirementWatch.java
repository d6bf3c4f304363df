package dev.twinkafka.internal.factories;

import dev.twinkafka.internal.cluster.Cluster;
import dev.twinkafka.internal.cluster.ClusterIdentity;
import dev.twinkafka.internal.cluster.Retirement;
import dev.twinkafka.internal.cluster.settings.ClusterName;
import dev.twinkafka.internal.config.InvalidSettingException;
import dev.twinkafka.internal.control.ControlRecord;
import dev.twinkafka.internal.control.ControlTopic;
import dev.twinkafka.internal.control.Retirements;
import dev.twinkafka.internal.support.Lazy;
import dev.twinkafka.internal.support.Threads;
import dev.twinkafka.internal.support.Waits;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.InterruptException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Learns from the control topics which clusters are retired, and tells each cluster. It has no thread and no connection
 * until it is asked to look. Any thread may use it.
 */
public final class RetirementWatch implements AutoCloseable {

    private static final Logger LOG = LoggerFactory.getLogger(RetirementWatch.class);
    private static final Duration INTERVAL = Duration.ofSeconds(2);
    private static final long AFTER_FAILED_WRITE_NANOS = TimeUnit.SECONDS.toNanos(20);

    private final List<Site> sites;
    private final Site primary;
    private final ExecutorService threads = Executors.newCachedThreadPool(Threads.daemons("twin-kafka-retirement-"));
    private final ScheduledExecutorService timer =
            Executors.newSingleThreadScheduledExecutor(Threads.daemons("twin-kafka-retirement-timer-"));

    /** The latest of each key. It outlasts the deletion of a topic. */
    private final Map<String, Retirement> known = new ConcurrentHashMap<>();

    private final List<Runnable> listeners = new CopyOnWriteArrayList<>();
    private final Lock telling = new ReentrantLock();
    private final AtomicBoolean periodic = new AtomicBoolean();
    private final Lazy<Boolean> firstLook = new Lazy<>(this::lookInTurn);
    private final List<BooleanSupplier> wishes = new CopyOnWriteArrayList<>();
    private volatile boolean anyRead;
    private List<Object> told = List.of();

    /** @param clusters the primary first */
    public RetirementWatch(List<KafkaCluster> clusters) {
        this.sites = clusters.stream().map(Site::new).toList();
        this.primary = sites.get(0);
    }

    /** The listener is called on one of the watch's threads, while a cluster that has just gone still serves its routes. */
    public void onChange(Runnable listener) {
        listeners.add(listener);
    }

    /** Takes what says whether routes or a switchover start with the application. It is asked once all beans exist. */
    public void wantedAtStartIf(BooleanSupplier wish) {
        wishes.add(wish);
    }

    /** Notes that a route or a switchover needs a cluster. */
    public void uses(ClusterName name) {

        sites.stream().filter(site -> site.cluster.clusterName().equals(name)).forEach(site -> site.used = true);
    }

    /** As {@link #learn}, if routes or a switchover start with the application. All beans must exist. */
    public void learnIfWanted() {
        if (wishes.stream().anyMatch(BooleanSupplier::getAsBoolean)) {
            learn();
        }
    }

    /** Looks for the first time, unless that is done. Call it before any client is made. */
    public void learn() {
        sites.forEach(site -> site.cluster.findBeans());
        firstLook.get();
    }

    /** The primary is the one that is usually retired, so it is asked only once the others have had their say. */
    private boolean lookInTurn() {
        Duration turn = patience().dividedBy(2);
        ask(turn, site -> site != primary && !site.cluster.startsDormant());
        ask(turn, primary::equals);
        ask(turn, site -> site.cluster.startsDormant());
        Waits.until(
                patience(),
                Duration.ofMillis(10),
                () -> anyRead || sites.stream().noneMatch(Site::isLooking));
        return true;
    }

    /** Asks the other clusters whether one that is silent is retired. If so, it keeps looking, to hear of an undo. */
    public void lookBeside(KafkaCluster silent) {
        if (!periodic.get()) {
            // A health check has waited out its timeout already.
            ask(silent.settings().health().timeout().dividedBy(5), site -> site.cluster != silent);
            if (silent.isGone()) {
                keepLooking();
            }
        }
    }

    private Duration patience() {
        return primary.cluster.settings().health().timeout();
    }

    private void ask(Duration wait, Predicate<Site> which) {
        try {
            CompletableFuture.allOf(sites.stream().filter(which).map(Site::look).toArray(CompletableFuture<?>[]::new))
                    .get(wait.toMillis(), TimeUnit.MILLISECONDS);
        } catch (TimeoutException | ExecutionException e) {
            LOG.debug("A cluster has yet to say whether any is retired", e);
        } catch (InterruptedException e) {
            throw new InterruptException(e);
        }
    }

    /** From now on it looks every few seconds, and writes to each cluster what that lacks. */
    public void keepLooking() {
        if (periodic.compareAndSet(false, true)) {
            timer.scheduleWithFixedDelay(
                    () -> sites.forEach(Site::look), INTERVAL.toMillis(), INTERVAL.toMillis(), TimeUnit.MILLISECONDS);
        }
    }

    /** Whether a route is over: one end is gone, or both have come to name the cluster that remains. */
    public boolean ends(Cluster from, Cluster to) {
        return from.isGone() || to.isGone() || (anyStands() && leadToOne((KafkaCluster) from, (KafkaCluster) to));
    }

    private boolean anyStands() {
        return known.values().stream().anyMatch(each -> !each.undone());
    }

    private static boolean leadToOne(KafkaCluster one, KafkaCluster other) {
        ClusterIdentity first = one.knownIdentity();
        ClusterIdentity second = other.knownIdentity();
        return first != null && second != null
                ? first.matches(second)
                : one.bootstrapServers().equals(other.bootstrapServers());
    }

    private void judge() {
        synchronized (this) {
            sites.forEach(Site::judge);
        }
        telling.lock();
        try {
            List<Object> state = !anyStands()
                    ? List.of()
                    : sites.stream()
                            .<Object>map(site ->
                                    List.of(site.cluster.isGone(), Optional.ofNullable(site.cluster.knownIdentity())))
                            .toList();
            if (!state.equals(told)) {
                listeners.forEach(Runnable::run);
                told = state;
            }
        } finally {
            telling.unlock();
            sites.forEach(site -> site.cluster.disconnectIfGone());
        }
    }

    @Override
    public void close() {
        timer.shutdownNow();
        threads.shutdownNow();
    }

    /** One cluster, and what its control topic holds. */
    private final class Site {

        private final KafkaCluster cluster;
        private volatile List<Retirement> held = List.of();
        private volatile boolean used;
        private CompletableFuture<Void> look = CompletableFuture.completedFuture(null);
        private @Nullable Long writeFailedAt;
        private boolean failed;

        Site(KafkaCluster cluster) {
            this.cluster = cluster;
        }

        /** Callers share a look that is under way, so a cluster that hangs holds one thread and delays no other. */
        synchronized CompletableFuture<Void> look() {
            if (look.isDone() && !cluster.isGone() && (used || !cluster.dormant()) && !threads.isShutdown()) {
                look = CompletableFuture.runAsync(this::read, threads);
            }
            return look;
        }

        synchronized boolean isLooking() {
            return !look.isDone();
        }

        private void read() {
            try {
                ControlTopic topic = ControlTopic.of(cluster);
                ControlTopic.Access access = cluster.isReadable() ? topic.refresh() : ControlTopic.Access.DENIED;
                if (access != ControlTopic.Access.DENIED) {
                    List<Retirement> stored = Retirements.in(topic);
                    stored.forEach(each -> known.merge(each.key(), each, Retirement::merge));
                    held = stored.isEmpty() ? held : stored;
                    RetirementWatch.this.judge();
                    anyRead = true;
                    if (periodic.get()
                            && !cluster.isGone()
                            && (access == ControlTopic.Access.READ
                                    || !held.isEmpty()
                                    || cluster.clusterName().isBuiltIn())) {
                        complete(topic, stored);
                    }
                }
                failed = false;
            } catch (KafkaException outage) {
                // Health and the routes report it, and what is known goes on counting.
                LOG.debug(
                        "Cluster '{}' does not say whether any is retired: {}",
                        cluster.alias(),
                        cluster.describe(outage));
            } catch (RuntimeException e) {
                if (!failed && !threads.isShutdown()) {
                    LOG.error("The look for retired clusters failed, and will run again: {}", cluster.describe(e));
                }
                failed = true;
            }
        }

        /** Writes what only other clusters have, or what was deleted. */
        private void complete(ControlTopic topic, List<Retirement> stored) {
            List<ControlRecord> missing = known.values().stream()
                    .filter(each -> !stored.contains(each)
                            && (!each.undone()
                                    || stored.stream().anyMatch(own -> own.key().equals(each.key()))))
                    .map(Retirements::toRecord)
                    .toList();
            if (writeFailedAt == null || System.nanoTime() - writeFailedAt > AFTER_FAILED_WRITE_NANOS) {
                try {
                    topic.write(missing);
                    writeFailedAt = null;
                } catch (KafkaException | InvalidSettingException e) {
                    if (writeFailedAt == null && !threads.isShutdown()) {
                        LOG.warn(
                                "Cluster '{}' lacks the record of a retirement, which cannot be written to {}: {}",
                                cluster.alias(),
                                topic.name(),
                                cluster.describe(e));
                    }
                    writeFailedAt = System.nanoTime();
                }
            }
        }

        void judge() {
            ClusterIdentity identity = cluster.knownIdentity();
            List<String> addresses = List.of(cluster.bootstrapServers().split(","));
            Retirement retired = known.values().stream()
                    // No retirement is written to the cluster that it is about, so that address leads to another now.
                    .filter(each ->
                            each.isAbout(identity, addresses) && (each.identity() != null || !held.contains(each)))
                    .max(Comparator.comparing(Retirement::time))
                    .filter(latest -> !latest.undone())
                    .orElse(null);
            if (retired != null && retired.identity() != null && identity != null) {
                known.merge(
                        retired.key(),
                        retired.alsoAt(addresses.stream()
                                .filter(address -> sites.stream()
                                        .noneMatch(other -> other != this
                                                && !other.cluster.isGone()
                                                && other.cluster.isAt(List.of(address))))
                                .toList()),
                        Retirement::merge);
            }
            if (retired != null && cluster.retirement().isEmpty()) {
                LOG.info("{}", retired.reason(cluster.clusterName()));
            } else if (retired == null && cluster.retirement().isPresent()) {
                LOG.info("The {} cluster is no longer retired", cluster.clusterName());
            }
            cluster.judged(
                    retired,
                    retired == null
                            && identity == null
                            && cluster.startsDormant()
                            && primary.held.stream()
                                    .anyMatch(each -> !known.getOrDefault(each.key(), each)
                                            .undone()));
        }
    }
}
