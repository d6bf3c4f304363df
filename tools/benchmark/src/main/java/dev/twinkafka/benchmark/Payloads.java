package dev.twinkafka.benchmark;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.jspecify.annotations.Nullable;

/** Records that follow from their place. A value is text that compresses about as JSON does, framed as an Avro string. */
final class Payloads {

    static final String SCHEMA = "\"string\"";

    static final int SOURCE_SCHEMA_ID = 1;

    static final int TARGET_SCHEMA_ID = 100_001;

    private static final int FRAME = 5;

    /** More than any batch holds, so that no value is seen twice by one run of the compressor. */
    private static final int DISTINCT = 32_749;

    private static final List<String> FIELDS =
            List.of("orderId", "customer", "amount", "currency", "status", "createdAt", "warehouse", "sku");

    private final byte[][] values = new byte[DISTINCT][];

    Payloads(int recordBytes) {
        Random random = new Random(recordBytes);
        int length = recordBytes - FRAME - 2;
        for (int i = 0; i < DISTINCT; i++) {
            StringBuilder text = new StringBuilder();
            while (text.length() < length) {
                text.append('"')
                        .append(FIELDS.get(random.nextInt(FIELDS.size())))
                        .append("\":\"")
                        .append(Integer.toHexString(random.nextInt(1 << 20)))
                        .append("\",");
            }
            values[i] = ByteBuffer.allocate(recordBytes)
                    .put((byte) 0)
                    .putInt(SOURCE_SCHEMA_ID)
                    .put((byte) (length << 1 | 0x80))
                    .put((byte) (length >> 6))
                    .put(text.substring(0, length).getBytes(UTF_8))
                    .array();
        }
    }

    ProducerRecord<byte[], byte[]> at(String topic, int partition, int number, @Nullable Long timestamp) {
        return new ProducerRecord<>(
                topic,
                partition,
                timestamp,
                ByteBuffer.allocate(8).putInt(partition).putInt(number).array(),
                value(partition, number));
    }

    private byte[] value(int partition, int number) {
        return values[(partition * 5_003 + number) % DISTINCT];
    }

    static int numberOf(ConsumerRecord<byte[], byte[]> copy) {
        return ByteBuffer.wrap(copy.key()).getInt(4);
    }

    boolean matches(ConsumerRecord<byte[], byte[]> copy, int number, int schemaId) {
        byte[] expected = value(copy.partition(), number);
        return numberOf(copy) == number
                && ByteBuffer.wrap(copy.key()).getInt() == copy.partition()
                && ByteBuffer.wrap(copy.value()).getInt(1) == schemaId
                && Arrays.equals(expected, FRAME, expected.length, copy.value(), FRAME, copy.value().length);
    }
}
