package dev.twinkafka.internal.control;

import dev.twinkafka.internal.cluster.Cluster;
import dev.twinkafka.internal.log.CompactedLog;
import dev.twinkafka.internal.log.LogReader;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.TopicAuthorizationException;
import org.jspecify.annotations.Nullable;

/** One cluster's control topic, and its entries as they were last read. Any thread may use it. */
public final class ControlTopic {

    /** What a look at the topic came to. */
    public enum Access {
        ABSENT,
        DENIED,
        READ
    }

    private static final long DENIED_NANOS = TimeUnit.SECONDS.toNanos(20);
    private static final int MAX_ENTRIES = 200_000;

    private final CompactedLog log;
    private final Map<String, Map<List<String>, ControlRecord>> entries = new HashMap<>();
    private final LogReader reader;
    private @Nullable Long deniedAt;
    private int followers;

    private ControlTopic(Cluster cluster) {
        this.log = logOf(cluster, cluster.settings().controlTopic());
        this.reader = new LogReader(log, this::apply, entries::clear);
    }

    public static ControlTopic of(Cluster cluster) {
        return cluster.shared(ControlTopic.class, ControlTopic::new);
    }

    /** The control topic, or its companion for heartbeats. */
    static CompactedLog logOf(Cluster cluster, String name) {
        return new CompactedLog(cluster, name, "twin-kafka-control");
    }

    public Cluster cluster() {
        return log.cluster();
    }

    public String name() {
        return log.name();
    }

    /**
     * Reads on to the topic's end.
     *
     * @throws KafkaException if the cluster does not answer
     */
    public synchronized Access refresh() {
        if (!cluster().consumerEnabled() || (deniedAt != null && System.nanoTime() - deniedAt < DENIED_NANOS)) {
            return Access.DENIED;
        }
        try {
            return reader.readToEnd(followers > 0) ? Access.READ : Access.ABSENT;
        } catch (TopicAuthorizationException e) {
            deniedAt = System.nanoTime();
            return Access.DENIED;
        }
    }

    /** As {@link #refresh}, for a feature that cannot work without the topic. */
    public synchronized void refreshOrFail() {
        deniedAt = null;
        if (refresh() == Access.DENIED) {
            throw new TopicAuthorizationException(
                    "Not authorized to read the topic " + name() + " on the "
                            + cluster().alias() + " cluster",
                    Set.of(name()));
        }
    }

    /** Keeps a consumer while the topic keeps growing, until each call with true has had its call with false. */
    public synchronized void followed(boolean value) {
        followers += value ? 1 : -1;
        reader.release();
    }

    private void apply(ConsumerRecord<byte[], byte[]> record) {
        ControlRecord entry = ControlRecord.parse(record.key(), record.value(), record.offset());
        if (entry == null) {
            return;
        }
        Map<List<String>, ControlRecord> ofKind = entries.computeIfAbsent(entry.kind(), kind -> new LinkedHashMap<>());
        ofKind.remove(entry.key());
        if (entry.value() != null) {
            ofKind.put(entry.key(), entry);
        }
        if (ofKind.size() > MAX_ENTRIES) {
            throw new KafkaException("The topic " + name() + " has more than " + MAX_ENTRIES + " entries of one kind");
        }
    }

    /** The entries of one kind as they were last read, oldest first. */
    public synchronized List<ControlRecord> entries(String kind) {
        return List.copyOf(entries.getOrDefault(kind, Map.of()).values());
    }

    /**
     * Appends entries, and makes the topic if it is missing.
     *
     * @throws KafkaException unless all were acknowledged
     */
    public void write(List<ControlRecord> records) {
        if (!records.isEmpty()) {
            require();
            log.append(entriesOf(log, records.stream()));
        }
    }

    static List<ProducerRecord<byte[], byte[]>> entriesOf(CompactedLog log, Stream<ControlRecord> records) {
        return records.map(record -> log.entry(record.keyBytes(), record.valueBytes()))
                .toList();
    }

    /** @throws KafkaException if the topic is missing and cannot be made, or would lose entries */
    public void require() {
        require(log);
    }

    static void require(CompactedLog log) {
        log.require("twin-kafka's shared state", true);
    }
}
