package dev.twinkafka.internal.listener;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.twinkafka.internal.route.RecordHandler;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.kafka.support.JsonKafkaHeaderMapper;
import org.springframework.kafka.support.KafkaHeaders;
import org.springframework.kafka.support.serializer.JacksonJsonDeserializer;
import org.springframework.messaging.Message;
import org.springframework.messaging.support.MessageBuilder;
import tools.jackson.databind.json.JsonMapper;

class TypeHeadersTests {

    private static final String TYPE = "__TypeId__";

    private static final String KEY_TYPE = "__Key_TypeId__";

    private static final Invoice INVOICE = new Invoice(7);

    record Order(String id) {}

    record Invoice(int total) {}

    static class Methods {

        Invoice plain(Order order) {
            return INVOICE;
        }

        Object fromText(String order) {
            return INVOICE;
        }

        CompletionStage<Optional<Invoice>> later(Order order) {
            return CompletableFuture.completedFuture(Optional.of(INVOICE));
        }

        List<Invoice> fanOut(Map<String, Object> order) {
            return List.of(INVOICE);
        }

        ProducerRecord<String, Invoice> producerRecord(ConsumerRecord<String, Order> order) {
            return new ProducerRecord<>(
                    "t", null, order.key(), INVOICE, order.headers().add("more", new byte[0]));
        }

        ConsumerRecord<String, Invoice> consumerRecord(ConsumerRecord<String, Order> order) {
            ConsumerRecord<String, Invoice> result = new ConsumerRecord<>("t", 0, 0, order.key(), INVOICE);
            order.headers().forEach(result.headers()::add);
            return result;
        }

        Message<Invoice> message(Message<Order> order) {
            return MessageBuilder.withPayload(INVOICE)
                    .copyHeaders(order.getHeaders())
                    .build();
        }

        Invoice[] array(Order order) {
            return new Invoice[] {INVOICE};
        }

        Map<String, Invoice> map(Order order) {
            return Map.of("a", INVOICE);
        }

        Message<List<Invoice>> list(Order order) {
            return MessageBuilder.withPayload(List.of(INVOICE)).build();
        }

        Order sameType(Optional<Order> order) {
            return new Order("other");
        }

        Map<String, Object> editedMap(Map<String, Object> order) {
            return Map.of("id", "hidden");
        }

        String editedText(String order) {
            return order.replace('1', '*');
        }

        void watch(Order order) {}

        String id(Order order) {
            return order.id();
        }

        byte[] noLongerJson(byte[] order) {
            return new byte[] {1};
        }

        ProducerRecord<String, Invoice> tombstone(Order order) {
            return new ProducerRecord<>("t", null);
        }

        Message<Invoice> ownHeader(Order order) {
            return MessageBuilder.withPayload(INVOICE)
                    .setHeader(TYPE, "invoice")
                    .build();
        }

        Message<Invoice> headerRemoved(Message<Order> order) {
            return MessageBuilder.fromMessage(message(order)).removeHeader(TYPE).build();
        }

        ProducerRecord<Invoice, Order> typedKey(Order order) {
            return new ProducerRecord<>("t", INVOICE, order);
        }

        Message<Order> textKey(Message<Order> order) {
            return MessageBuilder.fromMessage(order)
                    .setHeader(KafkaHeaders.KEY, "text")
                    .setHeader("about", INVOICE)
                    .build();
        }
    }

    private record Copy(RecordHandler.Draft draft, Headers headers) {

        String header(String name) {
            return headers.lastHeader(name) == null
                    ? null
                    : new String(headers.lastHeader(name).value(), UTF_8);
        }

        Object readBySpring(boolean key) {
            try (JacksonJsonDeserializer<Object> reader = new JacksonJsonDeserializer<>()) {
                reader.configure(Map.of(JacksonJsonDeserializer.TRUSTED_PACKAGES, "*"), key);
                return reader.deserialize("t", headers, key ? draft.key() : (byte[]) draft.value());
            }
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"plain", "fromText", "later", "fanOut", "producerRecord", "consumerRecord", "message"})
    void springReadsTheResultAsItsOwnType(String method) {
        Copy copy = call(method, false, TYPE, Order.class.getName(), "__ContentTypeId__", "old", KEY_TYPE, "key");

        assertThat(copy.headers().headers(TYPE)).hasSize(1);
        assertThat(copy.header("__ContentTypeId__")).isNull();
        assertThat(copy.header(KEY_TYPE)).isEqualTo("key");
        assertThat(copy.readBySpring(false)).isEqualTo(INVOICE);
    }

    @Test
    void containersNameTheirContent() {
        assertThat(call("array", false, TYPE, "order").readBySpring(false)).isEqualTo(new Invoice[] {INVOICE});
        assertThat(call("map", false, TYPE, "order").readBySpring(false)).isEqualTo(Map.of("a", INVOICE));
        assertThat(call("list", false, TYPE, "order").readBySpring(false)).isEqualTo(List.of(INVOICE));
    }

    @ParameterizedTest
    @ValueSource(strings = {"sameType", "editedMap", "editedText", "watch"})
    void editKeepsTheProducersNameForTheType(String method) {
        assertThat(call(method, false, TYPE, "order").header(TYPE)).isEqualTo("order");
    }

    @ParameterizedTest
    @ValueSource(strings = {"id", "noLongerJson", "tombstone", "headerRemoved"})
    void resultWithNoTypeHasNoHeader(String method) {
        assertThat(call(method, false, TYPE, "order").headers()).isEmpty();
    }

    @Test
    void handlersOwnHeaderWinsAndNoneIsInvented() {
        assertThat(call("ownHeader", false, TYPE, "order").header(TYPE)).isEqualTo("invoice");
        assertThat(call("plain", false).headers()).isEmpty();
        assertThat(call("plain", true, TYPE, "order").headers())
                .as("encoded with a schema")
                .isEmpty();
    }

    @Test
    void keysHeadersFollowTheKey() {
        assertThat(call("typedKey", false, KEY_TYPE, "key").readBySpring(true)).isEqualTo(INVOICE);
        assertThat(call("textKey", false, KEY_TYPE, "key").header(KEY_TYPE)).isNull();
    }

    @Test
    void typeOfTextStaysOnlyWithText() {
        String name = "spring.message.value.type";
        assertThat(call("editedText", false, name, "order").header(name)).isEqualTo("order");
        assertThat(call("fromText", false, name, "order").headers()).isEmpty();
    }

    @Test
    void replacedHeaderIsListedWithItsNewType() {
        String types = "{\"about\":\"" + Order.class.getName() + "\",\"count\":\"java.lang.Integer\"}";
        Copy copy = call("textKey", false, "about", "{\"id\":\"1\"}", "count", "3", "spring_json_header_types", types);
        JsonKafkaHeaderMapper mapper = new JsonKafkaHeaderMapper();
        mapper.addTrustedPackages("*");
        Map<String, Object> read = new HashMap<>();

        mapper.toHeaders(copy.headers(), read);

        assertThat(read).containsEntry("about", INVOICE).containsEntry("count", 3);
    }

    private static Copy call(String method, boolean encodes, String... sourceHeaders) {
        ConsumerRecord<byte[], byte[]> record = HandlerCalls.record("{\"k\":1}", "{\"id\":\"1\"}", sourceHeaders);
        RecordHandler.Draft draft = HandlerCalls.handler(new Methods(), method, JsonMapper.shared())
                .handle(new RecordHandler.Input(record, null, encodes))
                .join()
                .get(0);
        Headers headers = new RecordHeaders(record.headers().toArray());
        draft.removedHeaders().forEach(headers::remove);
        draft.headers().forEach(header -> headers.remove(header.key()));
        draft.headers().forEach(headers::add);
        return new Copy(draft, headers);
    }
}
