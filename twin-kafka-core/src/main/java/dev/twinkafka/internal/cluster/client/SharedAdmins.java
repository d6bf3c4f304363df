package dev.twinkafka.internal.cluster.client;

import dev.twinkafka.internal.cluster.settings.ClusterName;
import dev.twinkafka.internal.cluster.settings.ConnectionKeys;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.kafka.clients.CommonClientConfigs;
import org.apache.kafka.clients.admin.Admin;

/** One cluster's admin clients, built on first use: one for each distinct address and login, so usually one. */
public final class SharedAdmins implements AutoCloseable {

    private static final AtomicInteger NUMBER = new AtomicInteger();

    /** After a failed login an admin client may refuse every call, and not try again until its metadata is this old. */
    private static final long METADATA_AGE_MS = 5_000;

    private final ClusterName clusterName;

    private final ClientLogs logs;

    private final Map<Map<String, Object>, Admin> byConnection = new ConcurrentHashMap<>();

    private volatile boolean closed;

    public SharedAdmins(ClusterName clusterName, ClientLogs logs) {
        this.clusterName = clusterName;
        this.logs = logs;
    }

    /** A failure to build one is not kept: an address may resolve, or a token server answer, the next time. */
    public Admin get(Map<String, Object> clientSettings) {
        Admin admin = closed
                ? null
                : byConnection.computeIfAbsent(ConnectionKeys.of(clientSettings), connection -> create(clientSettings));
        if (admin == null || closed) {
            close();
            throw new IllegalStateException("The " + clusterName.label() + " cluster's clients are closed");
        }
        return admin;
    }

    private Admin create(Map<String, Object> clientSettings) {
        Map<String, Object> settings = ConnectionKeys.forAdmin(clientSettings);
        settings.put(
                CommonClientConfigs.CLIENT_ID_CONFIG,
                "twin-kafka-" + clusterName.label() + "-admin-" + NUMBER.incrementAndGet());
        settings.put(CommonClientConfigs.METADATA_MAX_AGE_CONFIG, METADATA_AGE_MS);
        return logs.build(settings, Admin::create);
    }

    @Override
    public void close() {
        closed = true;
        release();
    }

    /** Closes those that exist. */
    public void release() {
        // With any longer wait, calls to a cluster that is down would hold up the shutdown.
        byConnection
                .keySet()
                .forEach(connection -> Optional.ofNullable(byConnection.remove(connection))
                        .ifPresent(admin -> admin.close(Duration.ofMillis(1))));
    }
}
