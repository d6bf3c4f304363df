package dev.twinkafka.faults;

import dev.twinkafka.faults.lab.Brokers;
import dev.twinkafka.faults.lab.Time;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Future;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.jspecify.annotations.Nullable;

/** Reads one topic from its beginning into a ledger, as a plain {@code read_committed} consumer clear of the proxies. */
final class Checker implements AutoCloseable {

    private final java.util.function.Consumer<ConsumerRecord<byte[], byte[]>> ledger;

    private final Brokers target;

    private final List<TopicPartition> partitions;

    private final Future<Void> reading;

    private volatile @Nullable Map<TopicPartition, Long> ends;

    private volatile boolean closed;

    Checker(Brokers target, String topic, java.util.function.Consumer<ConsumerRecord<byte[], byte[]>> ledger) {
        this.ledger = ledger;
        this.target = target;
        this.partitions = target.createTopic(topic, Samples.PARTITIONS);
        this.reading = Time.background("checker", this::read);
    }

    private void read() {
        Map<String, Object> settings = Map.of(
                "bootstrap.servers",
                target.direct(),
                "isolation.level",
                "read_committed",
                "auto.offset.reset",
                "none",
                "max.poll.records",
                5_000,
                "fetch.max.bytes",
                4 << 20,
                "fetch.min.bytes",
                65_536,
                "fetch.max.wait.ms",
                100);
        try (KafkaConsumer<byte[], byte[]> consumer =
                new KafkaConsumer<>(settings, new ByteArrayDeserializer(), new ByteArrayDeserializer())) {
            consumer.assign(partitions);
            partitions.forEach(partition -> consumer.seek(partition, 0));
            while (!closed && !atEnd(consumer)) {
                consumer.poll(Duration.ofMillis(100)).forEach(ledger);
            }
        }
    }

    private boolean atEnd(KafkaConsumer<byte[], byte[]> consumer) {
        Map<TopicPartition, Long> last = ends;
        return last != null
                && last.entrySet().stream().allMatch(end -> consumer.position(end.getKey()) >= end.getValue());
    }

    /** Reads all that the topic holds. False if an open transaction is still in the way at the limit. */
    boolean finish(Duration limit) {
        ends = target.ends(partitions);
        boolean finished = Time.within(limit, reading::isDone);
        close();
        Time.result(reading);
        return finished;
    }

    @Override
    public void close() {
        closed = true;
    }
}
