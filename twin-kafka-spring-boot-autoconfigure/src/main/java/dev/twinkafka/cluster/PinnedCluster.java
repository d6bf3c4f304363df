package dev.twinkafka.cluster;

import dev.twinkafka.Internal;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.DescribeClusterOptions;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.InterruptException;
import org.apache.kafka.common.errors.PolicyViolationException;
import org.apache.kafka.common.errors.UnsupportedVersionException;
import org.jspecify.annotations.Nullable;
import org.springframework.util.StringUtils;

/**
 * A cluster that stays the one that first answered. Its address may come to lead elsewhere, through DNS or Spring's
 * {@code ABSwitchCluster}, and offsets and topic ids mean nothing there. It then gives out no client, and stops those
 * that have strayed.
 */
@Internal
public final class PinnedCluster implements Cluster {

    private static final long RECHECK_NANOS = TimeUnit.SECONDS.toNanos(4);

    private final Cluster cluster;

    private final AtomicReference<@Nullable String> id = new AtomicReference<>();

    /** There is one admin client for each address and login, so a new address is not in here. */
    private final Map<Admin, Long> confirmedAt = new ConcurrentHashMap<>();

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
    public void confirm(Admin admin) {
        // A service that tells no id has its address for one. Asking also starts the probe that health and the log go
        // by.
        Optional<String> probed = cluster.clusterId();
        String answer = idFrom(admin);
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
        if (pinned == null || !StringUtils.hasText(seen) || pinned.equals(seen)) {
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

    private static @Nullable String idFrom(Admin admin) {
        try {
            String answer = admin.describeCluster(new DescribeClusterOptions().timeoutMs(5_000))
                    .clusterId()
                    .get();
            return StringUtils.hasText(answer) ? answer : null;
        } catch (ExecutionException e) {
            Throwable cause = e.getCause();
            if (cause instanceof AuthorizationException
                    || cause instanceof UnsupportedVersionException
                    || cause instanceof PolicyViolationException) {
                return null;
            }
            throw cause instanceof KafkaException known ? known : new KafkaException(cause);
        } catch (InterruptedException e) {
            throw new InterruptException(e);
        }
    }

    private Admin confirmedWithin(long nanos, Admin admin) {
        Long at = confirmedAt.get(admin);
        if (at == null || System.nanoTime() - at > nanos) {
            confirm(admin);
        }
        return admin;
    }

    @Override
    public Admin readingAdmin() {
        return confirmedWithin(RECHECK_NANOS, cluster.readingAdmin());
    }

    @Override
    public Admin writingAdmin() {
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
        return ClusterIdReporter.addTo(overrides, settings, seen -> {
            if (isOther(seen.clusterId())) {
                strayed.complete(null);
            }
        });
    }

    /** Empty until one of the admin clients has been asked for and has had an answer. */
    @Override
    public Optional<String> clusterId() {
        return Optional.ofNullable(id.get());
    }

    @Override
    public Optional<String> identity() {
        return clusterId().map(known -> configuredIdentity().orElse(known));
    }

    @Override
    public Optional<String> configuredIdentity() {
        return cluster.configuredIdentity();
    }

    @Override
    public Side side() {
        return cluster.side();
    }

    @Override
    public String alias() {
        return cluster.alias();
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
    public HeaderNames headerNames() {
        return cluster.headerNames();
    }

    @Override
    public boolean producerEnabled() {
        return cluster.producerEnabled();
    }

    @Override
    public boolean consumerEnabled() {
        return cluster.consumerEnabled();
    }

    @Override
    public boolean required() {
        return cluster.required();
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
    public Map<String, String> registryKeys(ClientRole role) {
        return cluster.registryKeys(role);
    }

    @Override
    public String describe(Throwable error) {
        return cluster.describe(error);
    }
}
