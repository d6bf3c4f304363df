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

/**
 * Reads one topic from its beginning into a ledger, as a plain {@code read_committed} consumer clear of the proxies. The
 * topic may come later, and may grow.
 */
final class Checker implements AutoCloseable {

    private final java.util.function.Consumer<ConsumerRecord<byte[], byte[]>> ledger;

    private final Brokers target;

    private final String topic;

    private final Future<Void> reading;

    private volatile @Nullable Map<TopicPartition, Long> ends;

    private volatile boolean closed;

    Checker(Brokers target, String topic, java.util.function.Consumer<ConsumerRecord<byte[], byte[]>> ledger) {
        this.ledger = ledger;
        this.target = target;
        this.topic = topic;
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
                "metadata.max.age.ms",
                2_000,
                "fetch.max.wait.ms",
                100);
        try (KafkaConsumer<byte[], byte[]> consumer =
                new KafkaConsumer<>(settings, new ByteArrayDeserializer(), new ByteArrayDeserializer())) {
            while (!closed && !atEnd(consumer)) {
                follow(consumer);
                if (consumer.assignment().isEmpty()) {
                    Time.pause(Duration.ofMillis(500));
                } else {
                    consumer.poll(Duration.ofMillis(100)).forEach(ledger);
                }
            }
        }
    }

    private void follow(KafkaConsumer<byte[], byte[]> consumer) {
        int known = consumer.assignment().size();
        int count = known == Samples.PARTITIONS
                ? known
                : consumer.partitionsFor(topic).size();
        if (count > known) {
            List<TopicPartition> all = Brokers.partitions(topic, count);
            consumer.assign(all);
            all.subList(known, count).forEach(partition -> consumer.seek(partition, 0));
        }
    }

    private boolean atEnd(KafkaConsumer<byte[], byte[]> consumer) {
        Map<TopicPartition, Long> last = ends;
        return last != null
                && consumer.assignment().containsAll(last.keySet())
                && last.entrySet().stream().allMatch(end -> consumer.position(end.getKey()) >= end.getValue());
    }

    /** Reads all that the topic holds. False if an open transaction is still in the way at the limit. */
    boolean finish(Duration limit) {
        ends = target.ends(Brokers.partitions(topic, target.partitionCount(topic)));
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
