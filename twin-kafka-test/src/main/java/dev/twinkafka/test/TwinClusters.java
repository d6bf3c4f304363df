package dev.twinkafka.test;

import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** A primary and a secondary cluster in this JVM. */
public final class TwinClusters implements AutoCloseable {

    private static @Nullable TwinClusters shared;

    private final LocalCluster primary;

    private final LocalCluster secondary;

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

    private void closeAll() {
        CompletableFuture<Void> first = CompletableFuture.runAsync(primary::close, task -> new Thread(task).start());
        secondary.close();
        first.join();
    }
}
