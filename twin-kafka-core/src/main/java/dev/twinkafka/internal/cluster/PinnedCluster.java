package dev.twinkafka.internal.cluster;

import dev.twinkafka.internal.cluster.admin.AdminCalls;
import dev.twinkafka.internal.cluster.client.ClusterIdReporter;
import dev.twinkafka.internal.cluster.client.Reachability;
import dev.twinkafka.internal.cluster.settings.ClusterSettings;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.producer.Producer;
import org.jspecify.annotations.Nullable;

/**
 * A cluster that stays the one that first answered. Its address may come to lead elsewhere, through DNS or Spring's
 * {@code ABSwitchCluster}, and offsets and topic ids mean nothing there. It then gives out no client, and stops those
 * that have strayed.
 */
public final class PinnedCluster implements Cluster {

    private static final long RECHECK_NANOS = TimeUnit.SECONDS.toNanos(4);

    private final Cluster cluster;

    private final AtomicReference<@Nullable String> id = new AtomicReference<>();

    /** There is one admin client for each address and login, so a new address is not in here. */
    private final Map<AdminCalls, Long> confirmedAt = new ConcurrentHashMap<>();

    /** Its own, so that what they read and write is of the pinned cluster too. */
    private final Map<Class<?>, Object> shared = new ConcurrentHashMap<>();

    private volatile @Nullable String otherId;

    public PinnedCluster(Cluster cluster) {
        this.cluster = cluster;
    }

    /** Why no route may use the cluster now; null while its address leads to it. */
    public @Nullable OtherClusterException replacement() {
        String other = otherId;
        return other == null ? null : replacedBy(other);
    }

    /** Asks again now, before a change of a topic's id is believed. */
    public void confirm(AdminCalls admin) {
        // A service that tells no id has its address for one. Asking also starts the probe that health and the log go
        // by.
        Optional<String> probed = cluster.clusterId();
        String answer = admin.clusterId();
        id.compareAndSet(null, answer != null ? answer : probed.orElse(null));
        if (answer != null && isOther(answer)) {
            throw replacedBy(answer);
        }
        if (id.get() != null) {
            confirmedAt.put(admin, System.nanoTime());
            otherId = null;
        }
    }

    private boolean isOther(@Nullable String seen) {
        String pinned = id.get();
        if (pinned == null || seen == null || seen.isBlank() || pinned.equals(seen)) {
            return false;
        }
        confirmedAt.clear();
        otherId = seen;
        return true;
    }

    private OtherClusterException replacedBy(String other) {
        return new OtherClusterException("The " + alias() + " cluster's address (" + bootstrapServers()
                + ") now leads to the cluster " + other + ", and the route began with " + id.get()
                + ". Point it back, or restart the application to begin with the other cluster.");
    }

    private AdminCalls confirmedWithin(long nanos, AdminCalls admin) {
        Long at = confirmedAt.get(admin);
        if (at == null || System.nanoTime() - at > nanos) {
            confirm(admin);
        }
        return admin;
    }

    @Override
    public AdminCalls readingAdmin() {
        return confirmedWithin(RECHECK_NANOS, cluster.readingAdmin());
    }

    @Override
    public AdminCalls writingAdmin() {
        return confirmedWithin(RECHECK_NANOS, cluster.writingAdmin());
    }

    /** Metadata comes before any write, so a producer that is closed on hearing of another cluster writes nothing there. */
    @Override
    public Producer<byte[], byte[]> createProducer(Map<String, Object> overrides) {
        confirmedWithin(Long.MAX_VALUE, cluster.writingAdmin());
        CompletableFuture<Void> strayed = new CompletableFuture<>();
        Producer<byte[], byte[]> producer = cluster.createProducer(watched(overrides, producerSettings(), strayed));
        strayed.thenRun(() -> producer.close(Duration.ZERO));
        return producer;
    }

    @Override
    public Consumer<byte[], byte[]> createConsumer(Map<String, Object> overrides, Map<String, Object> classicDefaults) {
        confirmedWithin(Long.MAX_VALUE, cluster.readingAdmin());
        CompletableFuture<Void> strayed = new CompletableFuture<>();
        Consumer<byte[], byte[]> consumer =
                cluster.createConsumer(watched(overrides, consumerSettings(), strayed), classicDefaults);
        strayed.thenRun(consumer::wakeup);
        return consumer;
    }

    private Map<String, Object> watched(
            Map<String, Object> overrides, Map<String, Object> settings, CompletableFuture<Void> strayed) {
        Map<String, Object> all = new HashMap<>(overrides);
        ClusterIdReporter.addTo(all, settings, seen -> {
            if (isOther(seen.clusterId())) {
                strayed.complete(null);
            }
        });
        return all;
    }

    /** Empty until one of the admin clients has been asked for and has had an answer. */
    @Override
    public Optional<String> clusterId() {
        return Optional.ofNullable(id.get());
    }

    @Override
    public Optional<String> identity() {
        return clusterId().map(known -> settings().identity().orElse(known));
    }

    @Override
    public ClusterSettings settings() {
        return cluster.settings();
    }

    @Override
    public String bootstrapServers() {
        return cluster.bootstrapServers();
    }

    @Override
    public Reachability probe() {
        return cluster.probe();
    }

    @Override
    public boolean wrapsClients() {
        return cluster.wrapsClients();
    }

    @Override
    public boolean createsTopics() {
        return cluster.createsTopics();
    }

    @Override
    public Map<String, Object> producerSettings() {
        return cluster.producerSettings();
    }

    @Override
    public Map<String, Object> consumerSettings() {
        return cluster.consumerSettings();
    }

    @Override
    public <T> T shared(Class<T> type, Function<Cluster, T> maker) {
        return type.cast(shared.computeIfAbsent(type, key -> maker.apply(this)));
    }

    @Override
    public Optional<Retirement> retirement() {
        return cluster.retirement();
    }

    @Override
    public boolean isDropped() {
        return cluster.isDropped();
    }
}
