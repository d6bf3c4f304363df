package dev.twinkafka.bridge;

import dev.twinkafka.cluster.Cluster;
import dev.twinkafka.mirror.PartitionReader;
import dev.twinkafka.mirror.PollBudget;
import dev.twinkafka.route.Route;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.CooperativeStickyAssignor;
import org.jspecify.annotations.Nullable;

/** The settings of a route's consumers: tuned where the user is silent, fixed where a guarantee rests on them. */
final class ConsumerTuning {

    private static final int MIN_POLL_INTERVAL_MS = 300_000;

    private static final int DEFAULT_REQUEST_TIMEOUT_MS = 30_000;

    private static final int MAX_METADATA_AGE_MS = 15_000;

    private static final Map<String, Object> DEFAULTS =
            Map.of(ConsumerConfig.FETCH_MAX_BYTES_CONFIG, 8 * 1024 * 1024, ConsumerConfig.RECEIVE_BUFFER_CONFIG, -1);

    private ConsumerTuning() {}

    /**
     * @param memberId a name for static membership, or null
     * @param metadataUpdates counts the consumer's metadata updates
     * @param singleRecords whether each poll is to give one record at most
     */
    static Consumer<byte[], byte[]> create(
            RouteContext context,
            String group,
            String clientId,
            @Nullable String memberId,
            AtomicLong metadataUpdates,
            PollBudget budget,
            boolean singleRecords) {
        Cluster source = context.source();
        Route route = context.route();
        Map<String, Object> users = source.consumerSettings();
        Map<String, Object> settings = new HashMap<>(DEFAULTS);
        settings.putAll(idleWaits(context.idlePace(), users));
        settings.keySet().removeAll(users.keySet());
        settings.putAll(PartitionReader.faithfulReading(clientId));
        settings.put(ConsumerConfig.GROUP_ID_CONFIG, group);
        settings.put(ConsumerConfig.GROUP_INSTANCE_ID_CONFIG, memberId);
        settings.put(
                ConsumerConfig.METADATA_MAX_AGE_CONFIG,
                Math.min(
                        MAX_METADATA_AGE_MS,
                        number(users, ConsumerConfig.METADATA_MAX_AGE_CONFIG, MAX_METADATA_AGE_MS)));
        // A takeover or a last drain may hold the poll thread for some seconds.
        settings.put(ConsumerConfig.MAX_POLL_INTERVAL_MS_CONFIG, (int)
                Math.max(MIN_POLL_INTERVAL_MS, number(users, ConsumerConfig.MAX_POLL_INTERVAL_MS_CONFIG, 0)));
        if (route.pace().maxPollRecords() != null) {
            settings.put(ConsumerConfig.MAX_POLL_RECORDS_CONFIG, route.pace().maxPollRecords());
        }
        if (singleRecords) {
            settings.put(ConsumerConfig.MAX_POLL_RECORDS_CONFIG, 1);
        }
        budget.addTo(settings);
        settings.put(
                ConsumerConfig.INTERCEPTOR_CLASSES_CONFIG,
                interceptors(users.get(ConsumerConfig.INTERCEPTOR_CLASSES_CONFIG)));
        settings.put(MetadataCounter.COUNTER, metadataUpdates);
        return source.createConsumer(settings, classicDefaults(users));
    }

    static Map<String, Object> idleWaits(IdlePace pace, Map<String, Object> users) {
        // A fetch that the broker holds must end well before the client gives up on it.
        long longestFetch = number(users, ConsumerConfig.REQUEST_TIMEOUT_MS_CONFIG, DEFAULT_REQUEST_TIMEOUT_MS) / 2;
        return Map.of(
                ConsumerConfig.FETCH_MAX_WAIT_MS_CONFIG,
                (int) Math.min(pace.fetchWait().toMillis(), longestFetch),
                ConsumerConfig.RETRY_BACKOFF_MS_CONFIG,
                pace.consumerBackoff().toMillis());
    }

    private static Map<String, Object> classicDefaults(Map<String, Object> users) {
        Map<String, Object> defaults = new HashMap<>();
        defaults.put(ConsumerConfig.PARTITION_ASSIGNMENT_STRATEGY_CONFIG, CooperativeStickyAssignor.class.getName());
        // The two only fit together, so either of the user's rules out both of ours.
        if (!users.containsKey(ConsumerConfig.SESSION_TIMEOUT_MS_CONFIG)
                && !users.containsKey(ConsumerConfig.HEARTBEAT_INTERVAL_MS_CONFIG)) {
            defaults.put(ConsumerConfig.SESSION_TIMEOUT_MS_CONFIG, 10_000);
            defaults.put(ConsumerConfig.HEARTBEAT_INTERVAL_MS_CONFIG, 2_000);
        }
        return defaults;
    }

    private static List<Object> interceptors(@Nullable Object users) {
        List<Object> all = new ArrayList<>();
        if (users instanceof Collection<?> list) {
            all.addAll(list);
        } else if (users != null) {
            Arrays.stream(users.toString().split(","))
                    .map(String::strip)
                    .filter(name -> !name.isEmpty())
                    .forEach(all::add);
        }
        all.add(MetadataCounter.class);
        return all;
    }

    private static long number(Map<String, Object> settings, String key, long otherwise) {
        return Long.parseLong(settings.getOrDefault(key, otherwise).toString().strip());
    }
}
