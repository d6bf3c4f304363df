package dev.twinkafka.faults;

import dev.twinkafka.faults.lab.Time;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.internals.RecordHeader;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Writes what ends a run of batches among the samples of half the partitions: aborted and committed transactions, and
 * batches of one record. The ledger passes over the committed records, and counts an aborted one as altered.
 */
final class Noise implements AutoCloseable {
    static final String HEADER = "noise";

    private static final Logger LOG = LoggerFactory.getLogger(Noise.class);

    private final CompletableFuture<Void> writing;
    private volatile boolean stopping;

    Noise(String servers, String topic, long seed) {
        Random random = new Random(seed);
        writing = Time.background("noise", () -> {
            while (!Time.within(Fault.between(random, 2_000, 25_000), () -> stopping)) {
                try {
                    write(
                            servers,
                            topic,
                            Samples.PARTITIONS / 2 + random.nextInt(Samples.PARTITIONS / 2),
                            random.nextInt(3));
                } catch (KafkaException e) {
                    LOG.debug("The source is down, and the next producer aborts what this one began", e);
                }
            }
        });
    }

    private static void write(String servers, String topic, int partition, int kind) {
        Map<String, Object> settings =
                new HashMap<>(Map.of("bootstrap.servers", servers, "batch.size", 0, "compression.type", "lz4"));
        boolean transactional = kind > 0;
        boolean aborts = kind == 2;
        if (transactional) {
            settings.putAll(Map.of("transactional.id", topic + "-noise", "transaction.timeout.ms", 10_000));
        }
        try (Producer<byte[], byte[]> producer =
                new KafkaProducer<>(settings, new ByteArraySerializer(), new ByteArraySerializer())) {
            if (transactional) {
                producer.initTransactions();
                producer.beginTransaction();
            }
            for (int i = 0; i < 50; i++) {
                producer.send(new ProducerRecord<>(
                        topic,
                        partition,
                        new byte[0],
                        (byte[]) null,
                        aborts ? List.of() : List.<Header>of(new RecordHeader(HEADER, null))));
            }
            producer.flush();
            if (aborts) {
                producer.abortTransaction();
            } else if (transactional) {
                producer.commitTransaction();
            }
        }
    }

    void finish() {
        stopping = true;
        Time.result(writing);
    }

    @Override
    public void close() {
        stopping = true;
    }
}
