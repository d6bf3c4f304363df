package dev.twinkafka.test;

import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** A primary and a secondary cluster in this JVM, each with a schema registry that starts on first use. */
public final class TwinClusters implements AutoCloseable {

    /** Far from the primary's ids, so that an id which crossed untranslated is unknown and not misread. */
    static final int FIRST_SECONDARY_ID = 100_001;

    private static @Nullable TwinClusters shared;

    private final LocalCluster primary;

    private final LocalCluster secondary;

    /** By the id of their first schema. */
    private final Map<Integer, LocalRegistry> registries = new ConcurrentHashMap<>();

    private TwinClusters(LocalCluster primary, LocalCluster secondary) {
        this.primary = primary;
        this.secondary = secondary;
    }

    /** Starts two one-broker clusters on free ports. The caller closes them. */
    public static TwinClusters start() {
        return start(LocalCluster.builder(), LocalCluster.builder());
    }

    /** Starts two clusters as described. The caller closes them. */
    public static TwinClusters start(LocalCluster.Builder primary, LocalCluster.Builder secondary) {
        LocalCluster first = primary.start();
        try {
            return new TwinClusters(first, secondary.start());
        } catch (RuntimeException ex) {
            first.close();
            throw ex;
        }
    }

    /**
     * One pair for the whole JVM, closed when it exits. Give each test topics and groups of its own.
     * A cluster that an earlier test left stopped is started again.
     */
    public static synchronized TwinClusters shared() {
        if (shared == null) {
            shared = start();
            Runtime.getRuntime().addShutdownHook(new Thread(shared::closeAll, "twin-clusters-shutdown"));
        }
        shared.primary.start();
        shared.secondary.start();
        return shared;
    }

    public LocalCluster primary() {
        return primary;
    }

    public LocalCluster secondary() {
        return secondary;
    }

    /** The Spring properties that point an application at both clusters. */
    public Map<String, String> properties() {
        return Map.of(
                "spring.kafka.bootstrap-servers", primary.bootstrapServers(),
                "secondary.kafka.bootstrap-servers", secondary.bootstrapServers());
    }

    /** The primary's registry, whose ids count from 1. */
    public LocalRegistry primaryRegistry() {
        return registry(1);
    }

    /** The secondary's registry, whose ids count from 100001. */
    public LocalRegistry secondaryRegistry() {
        return registry(FIRST_SECONDARY_ID);
    }

    /** The Spring properties that point an application at both registries. */
    public Map<String, String> registryProperties() {
        return Map.of(
                "schema.registry.url",
                primaryRegistry().url(),
                "secondary.schema.registry.url",
                secondaryRegistry().url());
    }

    /** Closes both clusters. The {@link #shared()} pair stays, since other tests need it. */
    @Override
    public void close() {
        if (!isShared(this)) {
            closeAll();
        }
    }

    private static synchronized boolean isShared(TwinClusters clusters) {
        return clusters == shared;
    }

    private LocalRegistry registry(int firstId) {
        return registries.computeIfAbsent(
                firstId, id -> LocalRegistry.builder().firstId(id).start());
    }

    private void closeAll() {
        registries.values().forEach(LocalRegistry::close);
        CompletableFuture<Void> first = CompletableFuture.runAsync(primary::close, task -> new Thread(task).start());
        secondary.close();
        first.join();
    }
}
