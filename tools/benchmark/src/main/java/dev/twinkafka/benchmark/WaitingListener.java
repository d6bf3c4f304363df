package dev.twinkafka.benchmark;

import java.util.Map;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.springframework.kafka.core.DefaultKafkaConsumerFactory;
import org.springframework.kafka.core.DefaultKafkaProducerFactory;
import org.springframework.kafka.core.KafkaTemplate;
import org.springframework.kafka.listener.ContainerProperties;
import org.springframework.kafka.listener.KafkaMessageListenerContainer;
import org.springframework.kafka.listener.MessageListener;

/** The safe bridge that people write by hand with Spring for Apache Kafka, at its defaults: it waits for each send. */
final class WaitingListener {

    private WaitingListener() {}

    public static void main(String[] arguments) {
        KafkaTemplate<byte[], byte[]> template = new KafkaTemplate<>(new DefaultKafkaProducerFactory<>(
                Map.of("bootstrap.servers", arguments[1]), new ByteArraySerializer(), new ByteArraySerializer()));
        MessageListener<byte[], byte[]> listener = record -> template.send(new ProducerRecord<>(
                        arguments[3],
                        record.partition(),
                        record.timestamp(),
                        record.key(),
                        record.value(),
                        record.headers()))
                .join();
        ContainerProperties container = new ContainerProperties(arguments[2]);
        container.setMessageListener(listener);
        Map<String, Object> reading =
                Map.of("bootstrap.servers", arguments[0], "group.id", arguments[3], "auto.offset.reset", "earliest");
        new KafkaMessageListenerContainer<>(
                        new DefaultKafkaConsumerFactory<>(
                                reading, new ByteArrayDeserializer(), new ByteArrayDeserializer()),
                        container)
                .start();
    }
}
