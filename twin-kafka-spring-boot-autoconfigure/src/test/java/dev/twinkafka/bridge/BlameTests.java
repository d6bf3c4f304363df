package dev.twinkafka.bridge;

import static dev.twinkafka.bridge.Rig.bytes;
import static dev.twinkafka.bridge.Rig.numbers;
import static dev.twinkafka.bridge.Rig.values;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.twinkafka.internal.operations.verify.Comparison;
import dev.twinkafka.test.TwinClusters;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.protocol.ApiKeys;
import org.apache.kafka.common.protocol.Errors;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.parallel.ResourceLock;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.context.annotation.Bean;

/** Only a record's own fault may skip or dead-letter it, and no topic is made from a guess. */
@ResourceLock(Troubled.LOCK)
class BlameTests {

    private final Troubled troubled = Troubled.get();

    @RegisterExtension
    final Rig rig = new Rig(TwinClusters.shared().primary(), troubled.cluster);

    @RegisterExtension
    final Rig back = new Rig(troubled.cluster, TwinClusters.shared().secondary());

    @AfterEach
    void endTrouble() {
        troubled.proxy.behave();
    }

    @ParameterizedTest
    @CsvSource({"at-least-once,.on-failure=skip", "exactly-once,.dlq-topic=~dlq"})
    void throttlingIsWaitedOut(String delivery, String onFailure) {
        String topic = rig.topic(rig.a, "in", 1);
        rig.send(rig.a, topic, "0");
        Rig.App app = rig.start(".topics=~in", ".delivery=" + delivery, onFailure);
        rig.awaitCommitted(topic, 0, 1);

        troubled.proxy.refuseWrites(Errors.POLICY_VIOLATION, Integer.MAX_VALUE);
        rig.send(rig.a, topic, 0, numbers(1, 200));
        RouteStatus status =
                app.awaitStatus(found -> troubled.proxy.refusals() >= 4 && found.state() != RouteStatus.State.STARTING);
        troubled.proxy.behave();

        assertThat(status.state()).isEqualTo(RouteStatus.State.WAITING);
        rig.awaitCommitted(topic, 0, 200);
        assertThat(values(rig.read(rig.b, topic))).isEqualTo(numbers(0, 200));
    }

    @ParameterizedTest
    @ValueSource(strings = {"at-least-once", "exactly-once"})
    void errorsAboutTheProducerLoseAndReorderNothing(String delivery) {
        String topic = rig.topic(rig.a, "in", 1);
        rig.send(rig.a, topic, "0");
        rig.start(
                ".topics=~in", ".delivery=" + delivery, ".on-failure=skip", "secondary.kafka.producer.batch-size=1KB");
        int sent = 1;
        rig.awaitCommitted(topic, 0, sent);

        for (Errors error : List.of(
                Errors.UNKNOWN_PRODUCER_ID,
                Errors.OUT_OF_ORDER_SEQUENCE_NUMBER,
                Errors.INVALID_PRODUCER_EPOCH,
                Errors.INVALID_PRODUCER_ID_MAPPING,
                Errors.UNKNOWN_SERVER_ERROR)) {
            troubled.proxy.refuseWrites(error, 1);
            rig.send(rig.a, topic, 0, numbers(sent, sent + 200));
            sent += 200;
            rig.awaitCommitted(topic, 0, sent);
            assertThat(troubled.proxy.refusals()).isOne();
            assertThat(values(rig.read(rig.b, topic))).as(error.name()).isEqualTo(numbers(0, sent));
        }
    }

    @ParameterizedTest
    @CsvSource({"at-least-once,gzip", "exactly-once,gzip", "at-least-once,zstd", "exactly-once,zstd"})
    void recordThatItsProducersCodecFitsIntoTheSourceFitsTheTarget(String delivery, String codec) {
        String topic = rig.topic(rig.a, "in", 1);
        byte[] large = codec.equals("gzip") ? jsonThatLz4LeavesTooLarge() : blocksThatOnlyZstdSeesRepeated();
        rig.send(rig.a, topic, "before");
        Rig.get(rig.producer(rig.a, Map.of("compression.type", codec)).send(new ProducerRecord<>(topic, large)));
        rig.send(rig.a, topic, "after");

        Rig.App app = rig.start(".topics=~in", ".delivery=" + delivery);

        assertThat(app.awaitStatus(status ->
                                status.counts().copied() == 3 || status.counts().errors() > 0)
                        .lastError())
                .isNull();
        assertThat(rig.read(rig.b, topic))
                .extracting(ConsumerRecord::value)
                .containsExactly(bytes("before"), large, bytes("after"));
    }

    @Test
    void suchARecordAlsoFitsTheDeadLetterTopic() {
        String topic = rig.topic(rig.a, "in", 1);
        byte[] large = jsonThatLz4LeavesTooLarge();
        Rig.get(rig.producer(rig.a, Map.of("compression.type", "gzip")).send(new ProducerRecord<>(topic, large)));

        Rig.App app = rig.start(".topics=~in", ".rules[0]=default -> fail", ".dlq-topic=~dlq");

        assertThat(app.awaitStatus(status -> status.counts().deadLettered() == 1
                                || !status.problems().isEmpty())
                        .problems())
                .isEmpty();
        assertThat(rig.read(rig.a, rig.name("dlq")))
                .extracting(ConsumerRecord::value)
                .containsExactly(large);
    }

    private static byte[] jsonThatLz4LeavesTooLarge() {
        Random random = new Random(1);
        StringBuilder json = new StringBuilder("[");
        while (json.length() < 3_000_000) {
            json.append("{\"id\":")
                    .append(random.nextInt(1_000_000_000))
                    .append(",\"sum\":")
                    .append(random.nextInt(100_000))
                    .append("},");
        }
        return bytes(json + "{}]");
    }

    private static byte[] blocksThatOnlyZstdSeesRepeated() {
        byte[] block = new byte[300_000];
        new Random(1).nextBytes(block);
        ByteBuffer blocks = ByteBuffer.allocate(5 * block.length);
        while (blocks.hasRemaining()) {
            blocks.put(block);
        }
        return blocks.array();
    }

    static class Hanging {

        final CompletableFuture<Void> freed = new CompletableFuture<>();

        @Bean
        Function<String, String> hang() {
            return value -> {
                freed.join();
                return value;
            };
        }
    }

    @Test
    void partitionRecoversWhenHungHandlerThreadsAreFreed() {
        String topic = rig.topic(rig.a, "in", 1);
        rig.send(rig.a, topic, 0, numbers(0, 20));
        Rig.App app = rig.start(
                List.of(Hanging.class),
                ".topics=~in",
                ".handler=hang",
                ".ttl=100ms",
                ".max-retries=0",
                ".on-failure=skip");
        app.awaitState(RouteStatus.State.BLOCKED);
        // Long enough for the partition to give back the records that it cannot start.
        await().during(Duration.ofSeconds(3)).until(() -> app.status().state() == RouteStatus.State.BLOCKED);

        app.context().getBean(Hanging.class).freed.complete(null);

        rig.awaitCommitted(topic, 0, 20);
        assertThat(values(rig.read(rig.b, topic))).isEqualTo(numbers(8, 20));
        app.awaitState(RouteStatus.State.RUNNING);
    }

    @Test
    void targetWaitsForItsSourcesSettings() {
        String topic = back.topic(back.a, "in", 1, "cleanup.policy=compact");
        back.send(back.a, topic, "kept");
        troubled.proxy.neverAnswer(ApiKeys.DESCRIBE_CONFIGS);
        Rig.App app = back.start(".topics=~in");

        RouteStatus waiting = app.awaitStatus(status ->
                status.counts().copied() > 0 || status.problems().toString().contains("settings of " + topic));
        assertThat(back.partitions(back.b, topic)).isZero();
        assertThat(waiting.state()).isEqualTo(RouteStatus.State.WAITING);
        troubled.proxy.behave();

        back.awaitRecords(back.b, topic, 1);
        assertThat(back.setting(back.b, topic, "cleanup.policy")).isEqualTo("compact");
    }

    @Test
    void managedServiceIsSentOnlyWhatDiffersAndItsRefusalsAreShown() {
        String topic = rig.topic(rig.a, "managed", 1, "cleanup.policy=compact");
        String large = rig.topic(rig.a, "managed-large", 1, "max.message.bytes=9000000");
        rig.send(rig.a, topic, "value");
        Rig.App app = rig.start(".topic-pattern=~.*", ".group=~managed", ".delivery=exactly-once");

        RouteStatus status = app.awaitStatus(found -> !found.problems().isEmpty()
                || (found.counts().copied() == 1 && !found.notices().isEmpty()));
        assertThat(status.problems()).isEmpty();
        assertThat(status.notices().get(0)).contains(large, "this plan does not allow that max.message.bytes");
        assertThat(rig.setting(rig.b, topic, "cleanup.policy")).isEqualTo("compact");

        rig.configure(rig.a, topic, "delete.retention.ms", "1000");
        app.awaitStatus(
                found -> found.notices().toString().contains("this plan does not allow that delete.retention.ms"));
    }

    @Test
    void missingDeadLetterTopicThatMayNotBeCreatedIsNotLeftToTheBroker() {
        String topic = rig.topic(rig.a, "in", 1);
        rig.send(rig.a, topic, "value");

        Rig.App app = rig.start(".topics=~in", ".rules[0]=default -> fail", ".dlq-topic=~dlq", ".create-topics=false");

        RouteStatus status = app.awaitStatus(
                found -> found.counts().deadLettered() > 0 || !found.problems().isEmpty());
        assertThat(rig.partitions(rig.a, rig.name("dlq"))).isZero();
        assertThat(status.problems().get(0)).contains("does not exist");
    }

    @Test
    void recordWithoutATimestampAndTargetThatStampsItsOwn() {
        String topic = back.topic(back.a, "in", 1);
        back.topic(back.b, "stamped", 1, "message.timestamp.type=LogAppendTime");
        back.send(back.a, List.of(new ProducerRecord<>(topic, 0, 1_000L, bytes("k"), bytes("old"))));
        troubled.proxy.stripTimestamps();
        back.send(back.a, topic, "timeless");
        troubled.proxy.behave();
        assertThat(back.read(back.a, topic))
                .extracting(ConsumerRecord::timestamp)
                .containsExactly(1_000L, -1L);
        back.commit(back.a, back.name("g"), topic, 0, 1);
        long before = System.currentTimeMillis();

        Rig.App plain = back.start(".topics=~in");
        Rig.App stamped = back.start(".topics=~in", ".group=~other", ".target-topic=~stamped", ".sync-groups=~g");

        assertThat(back.awaitRecords(back.b, topic, 2).get(1).timestamp()).isGreaterThanOrEqualTo(before);
        assertThat(back.awaitRecords(back.b, back.name("stamped"), 2).get(0).timestamp())
                .isGreaterThanOrEqualTo(before);
        assertThat(List.of(plain.verify(topic), stamped.verify(topic))).allMatch(Comparison::intact);
        await().until(() -> back.committed(back.b, back.name("g"), back.name("stamped"), 0) == 1);
        stamped.awaitStatus(status -> status.notices().toString().contains("LogAppendTime"));
    }
}
