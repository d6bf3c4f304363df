package dev.twinkafka.sample;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.twinkafka.schema.SchemaDefinition;
import dev.twinkafka.schema.SchemaRegistryClient;
import dev.twinkafka.schema.SchemaType;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.concurrent.TimeUnit;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.io.DecoderFactory;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.beans.factory.annotation.Qualifier;
import org.springframework.core.io.ClassPathResource;
import org.springframework.kafka.annotation.KafkaListener;
import org.springframework.kafka.core.KafkaTemplate;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.stereotype.Component;
import tools.jackson.databind.json.JsonMapper;

/** Plays another team's service, which knows only the secondary cluster and its schema registry. */
@Component
class SystemOfRecord {

    private static final Logger LOG = LoggerFactory.getLogger(SystemOfRecord.class);

    private static final int STOCK = 100;

    /** A zero, and the schema's id. */
    private static final int FRAME_BYTES = 5;

    private final KafkaTemplate<String, String> cloud;

    private final SchemaRegistryClient registry;

    private final JsonMapper json;

    SystemOfRecord(
            @Qualifier("secondary") KafkaTemplate<String, String> cloud,
            @Qualifier("secondary") SchemaRegistryClient registry,
            JsonMapper json) {
        this.cloud = cloud;
        this.registry = registry;
        this.json = json;
    }

    /** A topic's owner registers its schema. Until then the route waits, and loses nothing. */
    @Scheduled(fixedDelay = 1, timeUnit = TimeUnit.MINUTES)
    void registerSchema() throws IOException {
        registry.register(
                "orders.cloud-value",
                SchemaDefinition.of(SchemaType.AVRO, new ClassPathResource("order.avsc").getContentAsString(UTF_8)));
    }

    @KafkaListener(
            topics = "orders.cloud",
            groupId = "system-of-record",
            containerFactory = "secondaryKafkaListenerContainerFactory")
    void book(ConsumerRecord<String, byte[]> record) throws IOException {
        GenericRecord order = decode(record.value());
        String id = order.get("id").toString();
        LOG.info(
                "Order {}: 2. carried to the secondary cluster as Avro by the YAML route; the system of record answers",
                id);
        Confirmation answer = new Confirmation(id, (int) order.get("quantity") <= STOCK ? "confirmed" : "out of stock");
        ProducerRecord<String, String> reply =
                new ProducerRecord<>("confirmations.cloud", id, json.writeValueAsString(answer));
        record.headers().headers("cid").forEach(reply.headers()::add);
        cloud.send(reply).join();
    }

    /** What Confluent's KafkaAvroDeserializer does, for an application that has it. */
    private GenericRecord decode(byte[] framed) throws IOException {
        Schema schema = new Schema.Parser()
                .parse(registry.schemaById(ByteBuffer.wrap(framed).getInt(1))
                        .definition()
                        .text());
        return new GenericDatumReader<GenericRecord>(schema)
                .read(null, DecoderFactory.get().binaryDecoder(framed, FRAME_BYTES, framed.length - FRAME_BYTES, null));
    }
}
