package dev.twinkafka.benchmark;

import dev.twinkafka.faults.lab.Time;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/** The least that a bridge which handles each record can do: poll, send, and commit after a flush each second. */
final class BareLoop {

    private BareLoop() {}

    public static void main(String[] arguments) {
        Map<String, Object> reading = new HashMap<>(Tuning.CONSUMER);
        reading.putAll(Map.of(
                "bootstrap.servers",
                arguments[0],
                "group.id",
                arguments[3],
                "auto.offset.reset",
                "earliest",
                "enable.auto.commit",
                false));
        Map<String, Object> writing = new HashMap<>(Tuning.PRODUCER);
        writing.put("bootstrap.servers", arguments[1]);
        try (KafkaConsumer<byte[], byte[]> consumer =
                        new KafkaConsumer<>(reading, new ByteArrayDeserializer(), new ByteArrayDeserializer());
                Producer<byte[], byte[]> producer =
                        new KafkaProducer<>(writing, new ByteArraySerializer(), new ByteArraySerializer())) {
            consumer.subscribe(List.of(arguments[2]));
            long committedAt = System.nanoTime();
            while (true) {
                for (ConsumerRecord<byte[], byte[]> record : consumer.poll(Duration.ofMillis(100))) {
                    producer.send(new ProducerRecord<>(
                            arguments[3],
                            record.partition(),
                            record.timestamp(),
                            record.key(),
                            record.value(),
                            record.headers()));
                }
                if (Time.secondsSince(committedAt) >= 1) {
                    producer.flush();
                    consumer.commitAsync();
                    committedAt = System.nanoTime();
                }
            }
        }
    }
}
