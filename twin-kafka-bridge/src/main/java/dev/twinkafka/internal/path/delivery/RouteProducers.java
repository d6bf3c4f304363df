package dev.twinkafka.internal.path.delivery;

import dev.twinkafka.internal.cluster.Cluster;
import dev.twinkafka.internal.path.buffer.TargetRecord;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerConfig;

/** Builds a route's producers on one cluster: tuned where the user is silent, fixed where a guarantee rests on them. */
public final class RouteProducers {

    private static final int MIB = 1024 * 1024;
    private static final int BATCH_BYTES = 256 * 1024;

    private static final int MAX_IDEMPOTENT_IN_FLIGHT = 5;

    private static final Map<String, Object> DEFAULTS = Map.of(
            ProducerConfig.COMPRESSION_TYPE_CONFIG,
            "lz4",
            ProducerConfig.BATCH_SIZE_CONFIG,
            BATCH_BYTES,
            ProducerConfig.LINGER_MS_CONFIG,
            1,
            ProducerConfig.BUFFER_MEMORY_CONFIG,
            64L * MIB,
            ProducerConfig.MAX_REQUEST_SIZE_CONFIG,
            8 * MIB,
            // The operating system's own tuning fills a long link; Kafka's fixed 128 KiB does not.
            ProducerConfig.SEND_BUFFER_CONFIG,
            -1,
            // A route names each record's partition, so the producer need not keep figures on all of them.
            ProducerConfig.PARTITIONER_ADAPTIVE_PARTITIONING_ENABLE_CONFIG,
            false,
            ProducerConfig.METADATA_MAX_AGE_CONFIG,
            60_000);

    private final Cluster cluster;
    private final String clientId;
    private final Map<String, Object> users;

    private final int maxRequestBytes;

    private final boolean hasPartitioner;

    private final long maxRecordBytes;

    /** @param clientId begins the id of each */
    public RouteProducers(Cluster cluster, String clientId, long maxRecordBytes) {
        this.cluster = cluster;
        this.clientId = clientId;
        this.maxRecordBytes = maxRecordBytes;
        this.users = cluster.producerSettings();
        this.maxRequestBytes = (int)
                Math.min(number(ProducerConfig.MAX_REQUEST_SIZE_CONFIG), number(ProducerConfig.BUFFER_MEMORY_CONFIG));
        this.hasPartitioner = users.get(ProducerConfig.PARTITIONER_CLASS_CONFIG) != null;
    }

    /** See {@link TargetRecord#address}. */
    public boolean address(TargetRecord output, long nowMs) {
        return output.address(maxRequestBytes, hasPartitioner, nowMs);
    }

    public int maxRequestBytes() {
        return maxRequestBytes;
    }

    public Cluster cluster() {
        return cluster;
    }

    public List<Codec> codecs() {
        return Codec.allowedBy(users);
    }

    /** With the codec that its producers use. */
    public Map<String, Object> settingsInEffect() {
        Map<String, Object> settings = new HashMap<>(DEFAULTS);
        settings.putAll(users);
        return settings;
    }

    /** For the stream of copies. */
    Producer<byte[], byte[]> pipelined(Pipelining.Depth depth, int batchBytes) {
        boolean one = depth == Pipelining.Depth.ONE_REQUEST;
        Map<String, Object> settings = settings(one ? "-one-request" : "");
        settings.computeIfPresent(ProducerConfig.BATCH_SIZE_CONFIG, (key, usual) -> batchBytes);
        if (one) {
            settings.put(ProducerConfig.MAX_IN_FLIGHT_REQUESTS_PER_CONNECTION, 1);
        }
        return cluster.createProducer(settings);
    }

    /**
     * The {@code batch.size} where the user sets none. One request at a time gives a partition one batch in each round trip,
     * so there the size is the speed. But each open batch reserves its whole size, and the topic must take it.
     */
    int batchBytes(Pipelining.Depth depth, int lanes, int topicLimit) {
        long share = number(ProducerConfig.BUFFER_MEMORY_CONFIG) / 2 / Math.max(1, lanes);
        long largest = Math.min(Math.min(MIB, topicLimit), maxRequestBytes) * 15L / 16;
        return depth == Pipelining.Depth.ONE_REQUEST
                ? (int) Math.max(BATCH_BYTES, Math.min(share, largest))
                : BATCH_BYTES;
    }

    /** For records that share a batch with no other, and may be as large as their topic allows. */
    public Producer<byte[], byte[]> single(Codec codec) {
        return cluster.createProducer(singleSettings(codec));
    }

    /** The same, but it gives up when the route does, so that copies do not pile up during an outage. */
    public Producer<byte[], byte[]> single(Codec codec, Duration timeout) {
        Map<String, Object> settings = singleSettings(codec);
        Stream.of(
                        ProducerConfig.MAX_BLOCK_MS_CONFIG,
                        ProducerConfig.DELIVERY_TIMEOUT_MS_CONFIG,
                        ProducerConfig.REQUEST_TIMEOUT_MS_CONFIG)
                .forEach(key -> settings.put(key, (int) Math.min(Integer.MAX_VALUE, timeout.toMillis())));
        settings.put(ProducerConfig.MAX_IN_FLIGHT_REQUESTS_PER_CONNECTION, 1);
        return cluster.createProducer(settings);
    }

    /** Such a producer never blocks and never gives up. */
    private Map<String, Object> settings(String idSuffix) {
        Map<String, Object> settings = new HashMap<>(DEFAULTS);
        settings.keySet().removeAll(users.keySet());
        boolean idempotent = !"false"
                .equalsIgnoreCase(String.valueOf(users.get(ProducerConfig.ENABLE_IDEMPOTENCE_CONFIG))
                        .strip());
        settings.put(ProducerConfig.CLIENT_ID_CONFIG, clientId + idSuffix);
        settings.put(ProducerConfig.ACKS_CONFIG, "all");
        settings.put(ProducerConfig.RETRIES_CONFIG, Integer.MAX_VALUE);
        settings.put(ProducerConfig.DELIVERY_TIMEOUT_MS_CONFIG, Integer.MAX_VALUE);
        settings.put(ProducerConfig.MAX_BLOCK_MS_CONFIG, 0L);
        settings.put(ProducerConfig.PARTITIONER_IGNORE_KEYS_CONFIG, false);
        settings.put(ProducerConfig.ENABLE_IDEMPOTENCE_CONFIG, idempotent);
        settings.put(ProducerConfig.MAX_IN_FLIGHT_REQUESTS_PER_CONNECTION, idempotent ? inFlight() : 1);
        return settings;
    }

    private Map<String, Object> singleSettings(Codec codec) {
        Map<String, Object> settings = codec.appliedTo(settings("-single-" + codec.ordinal()));
        settings.put(ProducerConfig.LINGER_MS_CONFIG, 0);
        settings.put(ProducerConfig.BATCH_SIZE_CONFIG, 0);
        allowLargeRecords(settings);
        return settings;
    }

    Producer<byte[], byte[]> transactional(String transactionalId, Codec codec, Duration maxBlock) {
        Map<String, Object> settings = codec.appliedTo(settings(""));
        settings.put(ProducerConfig.TRANSACTIONAL_ID_CONFIG, transactionalId);
        settings.put(ProducerConfig.ENABLE_IDEMPOTENCE_CONFIG, true);
        settings.put(ProducerConfig.MAX_IN_FLIGHT_REQUESTS_PER_CONNECTION, inFlight());
        settings.put(ProducerConfig.MAX_BLOCK_MS_CONFIG, maxBlock.toMillis());
        if (!users.containsKey(ProducerConfig.RETRY_BACKOFF_MS_CONFIG)) {
            // Each transaction's first write is refused until the one before has ended, which takes a few milliseconds.
            settings.put(ProducerConfig.RETRY_BACKOFF_MS_CONFIG, 5);
        }
        allowLargeRecords(settings);
        return cluster.createProducer(settings);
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

    /** How many requests may await their answers together. */
    public int inFlight() {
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
