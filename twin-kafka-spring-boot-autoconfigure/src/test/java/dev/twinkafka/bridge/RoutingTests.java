package dev.twinkafka.bridge;

import static dev.twinkafka.bridge.Rig.numbers;
import static dev.twinkafka.bridge.Rig.values;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.utils.Utils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.context.annotation.Bean;

@Execution(ExecutionMode.CONCURRENT)
class RoutingTests {

    @RegisterExtension
    final Rig rig = new Rig();

    static class Beans {

        final List<String> audited = new CopyOnWriteArrayList<>();

        @Bean
        Consumer<String> auditLog() {
            return audited::add;
        }

        @Bean
        Function<Map<String, Object>, Map<String, Object>> summary() {
            return order -> Map.of("fields", order.size());
        }

        @Bean
        Predicate<String> even() {
            return number -> Integer.parseInt(number) % 2 == 0;
        }
    }

    @Test
    void rulesChooseTopicsFlowsAndTasks() {
        String topic = rig.topic(rig.a, "in", 1);
        rig.topic(rig.b, "readings.d7", 1);
        rig.send(
                rig.a,
                List.of(
                        Rig.record(topic, 0, "k", "order", "TYPE", "order-new"),
                        Rig.record(topic, 0, "k", "{\"items\":[{\"kind\":\"credit\"}]}", "region", "eu"),
                        Rig.record(topic, 0, "sensor/d7/heat/inner", "21"),
                        Rig.record(topic, 0, "sensor/no way/heat", "illegal name"),
                        Rig.record(topic, 0, "k", "audit me", "type", "audit"),
                        Rig.record(topic, 0, "poison", "fails"),
                        Rig.record(topic, 0, "k", "[".repeat(100_000)),
                        Rig.record(topic, 0, "k", "anything else")));

        Rig.App app = rig.start(
                List.of(Beans.class),
                ".topics=~in",
                ".dlq-topic=~dlq",
                ".rules[0]=input.header.type(order-*) -> topic://~orders",
                ".rules[1]=input.body.items[0].kind(regex: ^refund|credit$) -> flow://refunds",
                ".rules[2]=input.key(mqtt: sensor/+device/#) -> topic://~readings/{device}",
                ".rules[3]=input.header.type(audit) -> task://auditLog",
                ".rules[4]=input.key(poison) -> fail",
                ".rules[5]=default -> drop",
                "twin-kafka.flows.refunds.handler=summary",
                "twin-kafka.flows.refunds.target-topic=~refunds",
                "twin-kafka.flows.refunds.target-key={header.region}:{topic}");

        rig.awaitCommitted(topic, 0, 8);
        assertThat(values(rig.read(rig.b, rig.name("orders")))).containsExactly("order");
        assertThat(rig.read(rig.b, rig.name("refunds")))
                .extracting(record -> Rig.text(record.key()) + Rig.text(record.value()))
                .containsExactly("eu:" + topic + "{\"fields\":1}");
        assertThat(values(rig.read(rig.b, rig.name("readings.d7")))).containsExactly("21");
        assertThat(app.context().getBean(Beans.class).audited).containsExactly("audit me");
        assertThat(rig.read(rig.a, rig.name("dlq")))
                .extracting(letter -> Rig.headers(letter, "dlq.error").get(0))
                .satisfiesExactly(
                        error -> assertThat(error).contains("is illegal"),
                        error -> assertThat(error).contains("ends in fail"),
                        error -> assertThat(error).contains("nested deeper"));
        assertThat(app.status().counts())
                .extracting("copied", "filtered", "deadLettered")
                .containsExactly(3L, 2L, 3L);
    }

    @Test
    void recordsDoNotGetToCreateTopics() {
        String topic = rig.topic(rig.a, "in", 1);
        rig.send(rig.a, List.of(Rig.record(topic, 0, "k", "v", "tenant", "new")));

        Rig.App app = rig.start(".topics=~in", ".target-topic=~{header.tenant}");

        assertThat(app.awaitState(RouteStatus.State.BLOCKED).problems().get(0))
                .contains(rig.name("new") + " does not exist");
        assertThat(rig.partitions(rig.b, rig.name("new"))).isZero();
    }

    @Test
    void patternSkipsExclusionsAndDeadLettersAndReadsLateTopicsFromTheirStart() {
        for (String suffix : List.of("orders.eu", "orders.internal", "orders.dlq")) {
            rig.send(rig.a, rig.topic(rig.a, suffix, 1), "old");
        }
        Rig.App app = rig.start(
                ".topic-pattern=~orders\\.(?<region>.*)",
                ".exclude-pattern=.*internal",
                ".dlq-topic=~orders.dlq",
                ".target-topic=~{region}.{1}",
                ".start=latest",
                "twin-kafka.routes.none.topic-pattern=~nothing.*");
        rig.awaitCommitted(rig.name("orders.eu"), 0, 1);

        rig.send(rig.a, rig.name("orders.eu"), "new");
        rig.send(rig.a, rig.topic(rig.a, "orders.us", 1), "late");

        assertThat(rig.awaitValues(rig.b, rig.name("eu.eu"), 1)).containsExactly("new");
        assertThat(rig.awaitValues(rig.b, rig.name("us.us"), 1)).containsExactly("late");
        assertThat(app.status().topics()).containsExactly(rig.name("orders.eu"), rig.name("orders.us"));
        assertThat(app.bridges().status("none").notices())
                .singleElement()
                .asString()
                .contains("matches no topic");
    }

    @Test
    void startAtAnInstantYieldsToAStoredPosition() {
        String topic = rig.topic(rig.a, "in", 1);
        Instant now = Instant.now();
        rig.send(
                rig.a,
                IntStream.range(0, 4)
                        .mapToObj(i -> new ProducerRecord<>(
                                topic, 0, now.toEpochMilli() + i, Rig.bytes("k"), Rig.bytes("" + i)))
                        .toList());

        try (Rig.App app = rig.start(".topics=~in", ".start=" + now.plusMillis(2))) {
            app.awaitStatus(status -> status.counts().copied() == 2);
        }
        rig.send(rig.a, topic, "4");
        rig.start(".topics=~in", ".start=latest");

        assertThat(rig.awaitValues(rig.b, topic, 3)).containsExactly("2", "3", "4");
    }

    @Test
    void pinnedPartitionsAreSharedAmongThreadsAndAPredicateFilters() {
        String topic = rig.topic(rig.a, "in", 3);
        IntStream.range(0, 3)
                .forEach(partition -> rig.send(rig.a, topic, partition, numbers(10 * partition, 10 * partition + 3)));

        rig.start(List.of(Beans.class), ".topics=~in", ".partition=0,2", ".concurrency=3", ".handler=even");

        rig.awaitCommitted(topic, 0, 3);
        rig.awaitCommitted(topic, 2, 3);
        assertThat(values(rig.read(rig.b, topic))).containsExactly("0", "2", "20", "22");
    }

    @ParameterizedTest
    @CsvSource({"auto,4,,false", "auto,3,,true", "auto,4,x{topic},true", "key,4,,true", "preserve,5,,false"})
    void partitioningModes(String mode, int targetPartitions, String targetKey, boolean byKey) {
        String topic = rig.topic(rig.a, "in", 4);
        rig.topic(rig.b, "in", targetPartitions);
        rig.send(rig.a, topic, 3, numbers(0, 20));
        rig.send(
                rig.a,
                numbers(0, 20).stream()
                        .map(number -> Rig.record(topic, 3, null, number))
                        .toList());

        rig.start(".topics=~in", ".partitioning=" + mode, ".target-key=" + Objects.toString(targetKey, ""));

        assertThat(rig.awaitRecords(rig.b, topic, 40))
                .allSatisfy(copy -> assertThat(copy.partition())
                        .isEqualTo(
                                byKey && copy.key() != null
                                        ? Utils.toPositive(Utils.murmur2(copy.key())) % targetPartitions
                                        : 3 % targetPartitions));
    }

    @Test
    void adapterFilesDeclareRoutesFromEitherCluster(@TempDir Path folder) throws IOException {
        rig.send(rig.a, rig.topic(rig.a, "up", 1), "going up");
        rig.send(rig.b, List.of(Rig.record(rig.topic(rig.b, "down", 1), 0, "k", "going down", "X-Id", "42")));
        Path up = Files.writeString(
                folder.resolve("up.yaml"),
                "\uFEFFconsumer:\r\n  - topic: '${rig}up'\r\n    flow: 'to-cloud'\r\n    auto-commit: false\r\n");
        Path down = Files.writeString(folder.resolve("down.yaml"), """
                consumer:
                  - topic-pattern: '${rig}do.*'
                    group: ${UNSET_GROUP:downward}
                    correlation.id.header: X-Id
                    schema:
                      enabled: false
                    flows:
                      - 'input.key(regex: k{1,2}) -> flow://to-cloud'
                      - 'default -> fail'
                """);

        Rig.App app = rig.start(
                "yaml.kafka.flow.adapter=file:" + up,
                "yaml.secondary.kafka.flow.adapter=file:" + down,
                "twin-kafka.flows.to-cloud.target-topic=~out");

        assertThat(rig.awaitValues(rig.b, rig.name("out"), 1)).containsExactly("going up");
        assertThat(Rig.headers(rig.awaitRecords(rig.a, rig.name("out"), 1).get(0), "cid"))
                .containsExactly("42");
        assertThat(app.bridges().statuses())
                .extracting(RouteStatus::group)
                .containsExactly("kafka-flow-adapter." + rig.name("up"), "downward");
    }
}
