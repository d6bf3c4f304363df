package dev.twinkafka.internal.path.intake;

import dev.twinkafka.internal.cluster.Cluster;
import dev.twinkafka.internal.cluster.client.ClusterIdReporter;
import dev.twinkafka.internal.log.PartitionReader;
import dev.twinkafka.internal.log.PollBudget;
import dev.twinkafka.internal.route.Route;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.CooperativeStickyAssignor;
import org.jspecify.annotations.Nullable;

/**
 * A worker's consumer. Its settings are tuned where the user is silent, and fixed where a guarantee rests on them.
 *
 * @param metadataUpdates how many it has had. Records do not say which incarnation of a topic they are from, but a consumer
 *     cannot pass from one to the next without one
 * @param singleRecords whether each poll gives one record at most, so that one too large for the heap can be named
 */
public record SourceConsumer(
        Consumer<byte[], byte[]> client, AtomicLong metadataUpdates, PollBudget budget, boolean singleRecords) {

    private static final int MIN_POLL_INTERVAL_MS = 300_000;

    private static final int DEFAULT_REQUEST_TIMEOUT_MS = 30_000;

    private static final int MAX_METADATA_AGE_MS = 15_000;
    private static final int MANY_PARTITIONS = 200;

    private static final Map<String, Object> DEFAULTS =
            Map.of(ConsumerConfig.FETCH_MAX_BYTES_CONFIG, 8 * 1024 * 1024, ConsumerConfig.RECEIVE_BUFFER_CONFIG, -1);

    /** @param memberId a name for static membership, or null */
    public static SourceConsumer create(
            Cluster source,
            Route route,
            IdleIntervals idle,
            Route.Source reading,
            String clientId,
            @Nullable String memberId,
            int partitions,
            boolean singleRecords) {
        AtomicLong metadataUpdates = new AtomicLong();
        PollBudget budget = new PollBudget(route.limits().maxRecordBytes());
        Map<String, Object> users = source.consumerSettings();
        Map<String, Object> settings = new HashMap<>(DEFAULTS);
        settings.putAll(idleWaits(idle, users));
        if (partitions >= MANY_PARTITIONS) {
            // Each poll costs a look at every partition.
            settings.put(ConsumerConfig.MAX_POLL_RECORDS_CONFIG, 5_000);
        }
        settings.keySet().removeAll(users.keySet());
        settings.putAll(PartitionReader.requiredConsumerSettings(clientId));
        settings.put(ConsumerConfig.GROUP_ID_CONFIG, reading.group());
        settings.put(ConsumerConfig.GROUP_INSTANCE_ID_CONFIG, memberId);
        settings.put(
                ConsumerConfig.METADATA_MAX_AGE_CONFIG,
                Math.min(
                        MAX_METADATA_AGE_MS,
                        number(users, ConsumerConfig.METADATA_MAX_AGE_CONFIG, MAX_METADATA_AGE_MS)));
        // A takeover or a last drain may hold the poll thread for some seconds.
        settings.put(ConsumerConfig.MAX_POLL_INTERVAL_MS_CONFIG, (int)
                Math.max(MIN_POLL_INTERVAL_MS, number(users, ConsumerConfig.MAX_POLL_INTERVAL_MS_CONFIG, 0)));
        if (route.limits().maxPollRecords() != null) {
            settings.put(ConsumerConfig.MAX_POLL_RECORDS_CONFIG, route.limits().maxPollRecords());
        }
        if (singleRecords) {
            settings.put(ConsumerConfig.MAX_POLL_RECORDS_CONFIG, 1);
        }
        if (!reading.partitions().isEmpty()) {
            PinnedAssignor.addTo(settings, reading.partitions());
        }
        budget.addTo(settings);
        ClusterIdReporter.addTo(settings, users, cluster -> metadataUpdates.incrementAndGet());
        return new SourceConsumer(
                source.createConsumer(settings, classicDefaults(idle, users)), metadataUpdates, budget, singleRecords);
    }

    static Map<String, Object> idleWaits(IdleIntervals limits, Map<String, Object> users) {
        // A fetch that the broker holds must end well before the client gives up on it.
        long longestFetch = number(users, ConsumerConfig.REQUEST_TIMEOUT_MS_CONFIG, DEFAULT_REQUEST_TIMEOUT_MS) / 2;
        return Map.of(
                ConsumerConfig.FETCH_MAX_WAIT_MS_CONFIG,
                (int) Math.min(limits.fetchWait().toMillis(), longestFetch),
                ConsumerConfig.RETRY_BACKOFF_MS_CONFIG,
                limits.consumerBackoff().toMillis());
    }

    private static Map<String, Object> classicDefaults(IdleIntervals idle, Map<String, Object> users) {
        Map<String, Object> defaults = new HashMap<>();
        defaults.put(ConsumerConfig.PARTITION_ASSIGNMENT_STRATEGY_CONFIG, CooperativeStickyAssignor.class.getName());
        // The two only fit together, so either of the user's rules out both of ours.
        if (!users.containsKey(ConsumerConfig.SESSION_TIMEOUT_MS_CONFIG)
                && !users.containsKey(ConsumerConfig.HEARTBEAT_INTERVAL_MS_CONFIG)) {
            defaults.put(ConsumerConfig.SESSION_TIMEOUT_MS_CONFIG, 10_000);
            defaults.put(ConsumerConfig.HEARTBEAT_INTERVAL_MS_CONFIG, (int)
                    idle.heartbeat().toMillis());
        }
        return defaults;
    }

    private static long number(Map<String, Object> settings, String key, long otherwise) {
        return Long.parseLong(settings.getOrDefault(key, otherwise).toString().strip());
    }
}
