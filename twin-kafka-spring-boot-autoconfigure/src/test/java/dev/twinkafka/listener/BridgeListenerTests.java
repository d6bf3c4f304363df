package dev.twinkafka.listener;

import static dev.twinkafka.bridge.Rig.headers;
import static dev.twinkafka.bridge.Rig.values;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.twinkafka.bridge.Rig;
import dev.twinkafka.bridge.RouteStatus;
import dev.twinkafka.cluster.Side;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.springframework.kafka.support.KafkaHeaders;
import org.springframework.messaging.Message;
import org.springframework.messaging.handler.annotation.Header;
import org.springframework.messaging.handler.annotation.Payload;
import org.springframework.messaging.support.MessageBuilder;

class BridgeListenerTests {

    @RegisterExtension
    final Rig rig = new Rig();

    record Order(String id, String card) {}

    static class Signatures {

        @BridgeListener(topics = "${rig}in", targetTopic = "${rig}bytes")
        byte[] bytes(byte[] value) {
            value[0] = '!';
            return value;
        }

        @BridgeListener(topics = "${rig}in", targetTopic = "${rig}typed")
        Order typed(
                Order order,
                @Header("region") String region,
                @Header(name = "tries", defaultValue = "7") int tries,
                @Header(KafkaHeaders.OFFSET) long offset) {
            return new Order(order.id(), region + tries + offset);
        }

        @BridgeListener(topics = "${rig}in", targetTopic = "${rig}map")
        Optional<Map<String, Object>> map(Map<String, Object> order) {
            return Optional.of(order).filter(found -> found.get("id").equals("2"));
        }

        @BridgeListener(topics = "${rig}in", targetTopic = "${rig}filter")
        String filter(String value) {
            return null;
        }

        @BridgeListener(topics = "${rig}in", targetTopic = "${rig}void")
        void watch(String value) {}

        @BridgeListener(topics = "${rig}in", targetTopic = "${rig}nullable")
        String nullable(@Payload(required = false) String value) {
            return value == null ? "was a tombstone" : null;
        }

        @BridgeListener(topics = "${rig}in", targetTopic = "${rig}record")
        String record(ConsumerRecord<String, Order> record) {
            return record.value() == null ? null : record.key() + record.value().card();
        }

        @BridgeListener(topics = "${rig}in", targetTopic = "${rig}message")
        Message<String> message(Message<Order> message) {
            return MessageBuilder.withPayload(message.getPayload().id())
                    .copyHeaders(message.getHeaders())
                    .setHeader(KafkaHeaders.KEY, "new")
                    .setHeader("added", 5)
                    .build();
        }

        @BridgeListener(topics = "${rig}in", createTopics = "true")
        List<ProducerRecord<String, Object>> fanOut(Order order, @Header(KafkaHeaders.RECEIVED_TOPIC) String topic) {
            return List.of(
                    new ProducerRecord<>(topic + ".ids", order.id()),
                    new ProducerRecord<String, Object>(topic + ".ids", 0, "own", (Object) null));
        }
    }

    @Test
    void everySignature() {
        String topic = rig.topic(rig.a, "in", 1);
        String one = "{\"id\":\"1\",\"card\":\"a\"}";
        String two = "{\"id\":\"2\",\"card\":\"b\"}";
        rig.send(
                rig.a,
                List.of(
                        Rig.record(topic, 0, "k", one, "region", "xx", "region", "eu"),
                        Rig.record(topic, 0, "k", two, "region", "us", "tries", "3"),
                        Rig.record(topic, 0, "k", null)));

        Rig.App app = rig.start(List.of(Signatures.class));

        await().until(() -> app.bridges().statuses().stream()
                .allMatch(status -> status.counts().copied() + status.counts().filtered() == 3));
        assertThat(copies("bytes")).containsExactly("!" + one.substring(1), "!" + two.substring(1), null);
        assertThat(copies("typed"))
                .containsExactly("{\"id\":\"1\",\"card\":\"eu70\"}", "{\"id\":\"2\",\"card\":\"us31\"}", null);
        assertThat(copies("map")).containsExactly(two, null);
        assertThat(copies("filter")).containsExactly((String) null);
        assertThat(copies("void")).containsExactly(one, two, null);
        assertThat(copies("nullable")).containsExactly("was a tombstone");
        assertThat(copies("record")).containsExactly("ka", "kb", null);
        ConsumerRecord<byte[], byte[]> typed =
                rig.read(rig.b, rig.name("typed")).get(0);
        assertThat(List.of(Rig.text(typed.key()), typed.timestamp(), headers(typed, "region")))
                .containsExactly("k", rig.read(rig.a, topic).get(0).timestamp(), List.of("xx", "eu"));
        ConsumerRecord<byte[], byte[]> message =
                rig.read(rig.b, rig.name("message")).get(0);
        assertThat(Rig.text(message.key()) + Rig.text(message.value()) + headers(message, "added"))
                .isEqualTo("new1[5]");
        assertThat(message.headers())
                .extracting(header -> header.key())
                .containsExactly("region", "region", "added", "twin.provenance");
        assertThat(rig.read(rig.b, topic + ".ids"))
                .extracting(record -> Rig.text(record.key()) + Rig.text(record.value()))
                .containsExactly("k1", "ownnull", "k2", "ownnull");
        assertThat(app.bridges().statuses()).extracting(RouteStatus::id).contains("signatures-fan-out");
    }

    private List<String> copies(String suffix) {
        return values(rig.read(rig.b, rig.name(suffix)));
    }

    static class Redacting {

        @BridgeListener(topics = "${rig}in", targetTopic = "${rig}record")
        ConsumerRecord<byte[], Map<String, Object>> record(ConsumerRecord<byte[], Map<String, Object>> record) {
            record.headers().remove("authorization");
            return record;
        }

        @BridgeListener(topics = "${rig}in", targetTopic = "${rig}message")
        Message<byte[]> message(Message<byte[]> message) {
            return MessageBuilder.fromMessage(message)
                    .removeHeader("authorization")
                    .build();
        }
    }

    @Test
    void removedHeadersStayRemovedAndNumbersKeepTheirDigits() {
        String amounts = "{\"large\":12345678901234567.89,\"price\":10.50}";
        rig.send(
                rig.a,
                List.of(Rig.record(rig.topic(rig.a, "in", 1), 0, "k", amounts, "authorization", "x", "kept", "y")));

        rig.start(List.of(Redacting.class));

        for (String target : List.of("record", "message")) {
            ConsumerRecord<byte[], byte[]> copy =
                    rig.awaitRecords(rig.b, rig.name(target), 1).get(0);
            assertThat(copy.headers()).extracting(header -> header.key()).containsExactly("kept", "twin.provenance");
            assertThat(Rig.text(copy.value())).isEqualTo(amounts);
        }
    }

    static class Manual {

        final Map<String, CompletableFuture<Void>> open = new ConcurrentHashMap<>();

        @BridgeListener(id = "r", from = Side.SECONDARY, topics = "${rig}in", targetTopic = "overridden")
        CompletionStage<Void> hold(String value) {
            return open.computeIfAbsent(value, key -> new CompletableFuture<>());
        }
    }

    @Test
    void stageLeavesItsRecordAndAllBehindItUncommitted() {
        String topic = rig.topic(rig.b, "in", 1);
        rig.send(rig.b, topic, "0", "1", "2");
        Rig.App app = rig.start(List.of(Manual.class), ".target-topic=~out");
        Map<String, CompletableFuture<Void>> open = app.context().getBean(Manual.class).open;
        await().until(() -> open.size() == 3);

        open.get("2").complete(null);
        open.get("0").complete(null);

        await().until(() -> rig.committed(rig.b, rig.group(), topic, 0) == 1);
        assertThat(values(rig.read(rig.a, rig.name("out")))).containsExactly("0");
        open.get("1").complete(null);
        assertThat(rig.awaitValues(rig.a, rig.name("out"), 3)).containsExactly("0", "1", "2");
    }

    static class Typed {

        @BridgeListener(id = "r", topics = "${rig}in", dlqTopic = "${rig}dlq")
        Order copy(Order order, @Header("region") String region) {
            return order;
        }
    }

    @Test
    void recordThatCannotBecomeTheArgumentsIsDeadLetteredWithoutRetries() {
        String topic = rig.topic(rig.a, "in", 1);
        rig.send(
                rig.a,
                List.of(
                        Rig.record(topic, 0, "k", "not json", "region", "eu"),
                        Rig.record(topic, 0, "k", "", "region", "eu"),
                        Rig.record(topic, 0, "k", "{}")));

        Rig.App app = rig.start(List.of(Typed.class));

        assertThat(rig.awaitRecords(rig.a, rig.name("dlq"), 3))
                .extracting(letter -> headers(letter, "dlq.error").get(0).replaceFirst("[:,].*", ""))
                .containsExactly(
                        "The record is not JSON for Order",
                        "The record is not JSON for Order",
                        "The record has no header region");
        assertThat(app.status().counts().errors()).isEqualTo(3);
    }
}
