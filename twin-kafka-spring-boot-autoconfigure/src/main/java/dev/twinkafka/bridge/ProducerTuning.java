package dev.twinkafka.bridge;

import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import org.apache.kafka.clients.producer.ProducerConfig;

/** The settings of a route's producers on one cluster: tuned where the user is silent, fixed where a guarantee rests on them. */
final class ProducerTuning {

    private static final int MIB = 1024 * 1024;

    private static final int MAX_IDEMPOTENT_IN_FLIGHT = 5;

    private static final Map<String, Object> DEFAULTS = Map.of(
            ProducerConfig.COMPRESSION_TYPE_CONFIG,
            "lz4",
            ProducerConfig.BATCH_SIZE_CONFIG,
            256 * 1024,
            ProducerConfig.LINGER_MS_CONFIG,
            1,
            ProducerConfig.BUFFER_MEMORY_CONFIG,
            64L * MIB,
            ProducerConfig.MAX_REQUEST_SIZE_CONFIG,
            8 * MIB,
            // The operating system's own tuning fills a long link; Kafka's fixed 128 KiB does not.
            ProducerConfig.SEND_BUFFER_CONFIG,
            -1,
            ProducerConfig.METADATA_MAX_AGE_CONFIG,
            60_000);

    private final Map<String, Object> users;

    private final int maxRequestBytes;

    private final boolean hasPartitioner;

    private final long maxRecordBytes;

    ProducerTuning(Map<String, Object> usersSettings, long maxRecordBytes) {
        this.maxRecordBytes = maxRecordBytes;
        this.users = usersSettings;
        this.maxRequestBytes = (int)
                Math.min(number(ProducerConfig.MAX_REQUEST_SIZE_CONFIG), number(ProducerConfig.BUFFER_MEMORY_CONFIG));
        this.hasPartitioner = users.get(ProducerConfig.PARTITIONER_CLASS_CONFIG) != null;
    }

    int maxRequestBytes() {
        return maxRequestBytes;
    }

    boolean hasPartitioner() {
        return hasPartitioner;
    }

    int batchBytes() {
        return (int) number(ProducerConfig.BATCH_SIZE_CONFIG);
    }

    /** For the stream of copies. It never blocks and never gives up. */
    Map<String, Object> pipelined(String clientId) {
        Map<String, Object> settings = new HashMap<>(DEFAULTS);
        settings.keySet().removeAll(users.keySet());
        boolean idempotent = !"false"
                .equalsIgnoreCase(String.valueOf(users.get(ProducerConfig.ENABLE_IDEMPOTENCE_CONFIG))
                        .strip());
        settings.put(ProducerConfig.CLIENT_ID_CONFIG, clientId);
        settings.put(ProducerConfig.ACKS_CONFIG, "all");
        settings.put(ProducerConfig.RETRIES_CONFIG, Integer.MAX_VALUE);
        settings.put(ProducerConfig.DELIVERY_TIMEOUT_MS_CONFIG, Integer.MAX_VALUE);
        settings.put(ProducerConfig.MAX_BLOCK_MS_CONFIG, 0L);
        settings.put(ProducerConfig.PARTITIONER_IGNORE_KEYS_CONFIG, false);
        settings.put(ProducerConfig.ENABLE_IDEMPOTENCE_CONFIG, idempotent);
        settings.put(ProducerConfig.MAX_IN_FLIGHT_REQUESTS_PER_CONNECTION, idempotent ? inFlight() : 1);
        return settings;
    }

    /** For copies whose order the broker cannot be trusted to check. */
    Map<String, Object> oneRequest(String clientId) {
        Map<String, Object> settings = pipelined(clientId);
        settings.put(ProducerConfig.MAX_IN_FLIGHT_REQUESTS_PER_CONNECTION, 1);
        return settings;
    }

    /** For records that share a batch with no other, and may be as large as their topic allows. */
    Map<String, Object> single(String clientId) {
        Map<String, Object> settings = pipelined(clientId);
        settings.put(ProducerConfig.LINGER_MS_CONFIG, 0);
        settings.put(ProducerConfig.BATCH_SIZE_CONFIG, 0);
        allowLargeRecords(settings);
        return settings;
    }

    Map<String, Object> transactional(String clientId, String transactionalId, Duration maxBlock) {
        Map<String, Object> settings = pipelined(clientId);
        settings.put(ProducerConfig.TRANSACTIONAL_ID_CONFIG, transactionalId);
        settings.put(ProducerConfig.ENABLE_IDEMPOTENCE_CONFIG, true);
        settings.put(ProducerConfig.MAX_IN_FLIGHT_REQUESTS_PER_CONNECTION, inFlight());
        settings.put(ProducerConfig.MAX_BLOCK_MS_CONFIG, maxBlock.toMillis());
        if (!users.containsKey(ProducerConfig.RETRY_BACKOFF_MS_CONFIG)) {
            // Each transaction's first write is refused until the one before has ended, which takes a few milliseconds.
            settings.put(ProducerConfig.RETRY_BACKOFF_MS_CONFIG, 5);
        }
        allowLargeRecords(settings);
        return settings;
    }

    private void allowLargeRecords(Map<String, Object> settings) {
        // The producer holds a record to both before it compresses it. A copy's own headers come on top of the limit.
        int largest = (int) Math.min(Integer.MAX_VALUE, Math.max(64 * MIB, maxRecordBytes + MIB));
        if (!users.containsKey(ProducerConfig.MAX_REQUEST_SIZE_CONFIG)) {
            settings.put(ProducerConfig.MAX_REQUEST_SIZE_CONFIG, largest);
        }
        if (!users.containsKey(ProducerConfig.BUFFER_MEMORY_CONFIG)) {
            settings.put(ProducerConfig.BUFFER_MEMORY_CONFIG, (long) largest);
        }
    }

    private int inFlight() {
        Object value =
                users.getOrDefault(ProducerConfig.MAX_IN_FLIGHT_REQUESTS_PER_CONNECTION, MAX_IDEMPOTENT_IN_FLIGHT);
        return Math.min(
                MAX_IDEMPOTENT_IN_FLIGHT, Integer.parseInt(value.toString().strip()));
    }

    private long number(String key) {
        return Long.parseLong(
                String.valueOf(users.getOrDefault(key, DEFAULTS.get(key))).strip());
    }
}
