package dev.twinkafka.bridge;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.twinkafka.internal.cluster.Clusters;
import dev.twinkafka.internal.operations.verify.Comparison;
import dev.twinkafka.internal.provenance.Provenance;
import dev.twinkafka.internal.provenance.TopicLocation;
import dev.twinkafka.internal.route.Route;
import dev.twinkafka.internal.runtime.BridgeEngine;
import dev.twinkafka.internal.topic.BatchFit;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.util.List;
import java.util.Map;
import java.util.function.LongSupplier;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.springframework.kafka.core.DefaultKafkaConsumerFactory;

/** A plain route under a load that makes it rewrite batches. Its copies must be those of the record path. */
@Execution(ExecutionMode.CONCURRENT)
class RewrittenBatchTests {

    private static final String TRACE = "00-4bf92f3577b34da6a3ce929d0e0e4736-00f067aa0ba902b7-00";

    @RegisterExtension
    final Rig rig = new Rig();

    private String topic;
    private Producer<byte[], byte[]> producer;
    private int sent;

    @BeforeEach
    void createTopic() {
        topic = rig.topic(rig.a, "in", 1);
        producer = rig.producer(rig.a, Map.of("compression.type", "lz4", "linger.ms", 60_000));
    }

    private void send(int count) {
        for (int left = count; left > 0; left--) {
            producer.send(Rig.record(topic, 0, "k", "" + sent++, "own", "header"));
        }
        producer.flush();
    }

    private Rig.App startRewriting(String... settings) {
        Rig.App app = rig.start(
                List.of(SimpleMeterRegistry.class),
                Stream.concat(Stream.of(".topics=~in"), Stream.of(settings)).toArray(String[]::new));
        press(app);
        return app;
    }

    /** Keeps the route behind until it rewrites, and lets it catch up. */
    private void press(Rig.App app) {
        LongSupplier copied = () -> app.bridges().statuses().stream()
                .mapToLong(status -> status.counts().copied())
                .sum();
        await().until(() -> {
            if (sent - copied.getAsLong() < 20_000) {
                send(2_000);
            }
            return rewritten(app) > 0;
        });
        await().until(() -> copied.getAsLong() == sent);
    }

    private static double rewritten(Rig.App app) {
        return app.context().getBean(MeterRegistry.class).get("twin.kafka.bridge.rewritten").functionCounters().stream()
                .mapToDouble(FunctionCounter::count)
                .sum();
    }

    @Test
    void copiesAreExactAndAreKnownToGroupsVerifyAndARouteBack() {
        rig.send(rig.b, rig.topic(rig.b, "in", 1), "expired");
        rig.deleteRecords(rig.b, topic, 1);
        Rig.App app = startRewriting(
                ".sync-groups=~readers", "twin-kafka.routes.back.from=secondary", "twin-kafka.routes.back.topics=~in");
        rig.commit(rig.a, rig.name("readers"), topic, 0, sent - 7);

        await().until(() -> rig.committed(rig.b, rig.name("readers"), topic, 0), offset -> offset == sent - 6);
        List<ConsumerRecord<byte[], byte[]>> copies = rig.read(rig.b, topic);
        assertThat(Rig.values(copies)).isEqualTo(Rig.numbers(0, sent));
        assertThat(copies)
                .allMatch(copy -> Provenance.ofCopyAt(TopicLocation.of(rig.b.clusterId(), topic), copy)
                                        .offset()
                                == copy.offset() - 1
                        && Rig.headers(copy, "own").equals(List.of("header")));
        assertThat(app.verify(topic))
                .extracting(Comparison::missing, Comparison::repeated, Comparison::differing)
                .containsExactly(0L, 0L, 0L);
        assertThat(app.status().counts().bytes())
                .isEqualTo(copies.stream()
                        .mapToLong(copy -> copy.key().length + copy.value().length)
                        .sum());
        assertThat(app.status().notices()).noneMatch(notice -> notice.contains("atch"));
        await().until(() -> app.bridges().status("back").counts().looped() == sent);
    }

    @Test
    void recordThatTheTargetRefusesCostsOnlyItself() {
        rig.topic(rig.b, "in", 1, "cleanup.policy=compact", "min.compaction.lag.ms=3600000");
        startRewriting(".dlq-topic=~dlq");
        producer.send(Rig.record(topic, 0, null, "no key"));
        send(100);

        assertThat(rig.awaitValues(rig.a, rig.name("dlq"), 1)).containsExactly("no key");
        assertThat(rig.awaitValues(rig.b, topic, sent)).isEqualTo(Rig.numbers(0, sent));
    }

    @Test
    void recordThatHasBeenOnTheTargetIsNotCopiedBack() {
        Rig.App app = startRewriting();
        ProducerRecord<byte[], byte[]> returned = BatchRouteTests.broughtBack(
                rig, new ConsumerRecord<>(topic, 0, 0, Rig.bytes("k"), Rig.bytes("returned")));
        producer.send(Rig.record(topic, 0, "k", "" + sent++));
        producer.send(returned);
        send(100);

        assertThat(rig.awaitValues(rig.b, topic, sent)).isEqualTo(Rig.numbers(0, sent));
        app.awaitStatus(status -> status.counts().looped() == 1);
    }

    @Test
    void tracedRecordGetsASpanOfItsOwn() {
        Rig.App app = rig.start(List.of(Rig.Full.class), ".topics=~in");
        press(app);
        producer.send(Rig.record(topic, 0, "k", "" + sent++, "traceparent", TRACE));
        send(100);

        assertThat(Rig.headers(rig.awaitRecords(rig.b, topic, sent).get(sent - 101), "traceparent"))
                .singleElement()
                .asString()
                .startsWith(TRACE.substring(0, 36))
                .isNotEqualTo(TRACE);
    }

    @Test
    void routeThatHasCalmedDownGivesUpItsConnectionsAndGoesOn() {
        Rig.App app = rig.start(List.of(SimpleMeterRegistry.class), "twin-kafka.routes.calming.topics=~in");
        press(app);
        assertThat(threadsOfBatches()).isNotEmpty();

        await().until(RewrittenBatchTests::threadsOfBatches, List::isEmpty);
        send(100);
        assertThat(rig.awaitValues(rig.b, topic, sent)).isEqualTo(Rig.numbers(0, sent));
    }

    private static List<String> threadsOfBatches() {
        return Thread.getAllStackTraces().keySet().stream()
                .map(Thread::getName)
                .filter(name -> name.matches("twin-kafka-calming-.*batches"))
                .toList();
    }

    @Test
    void routeWhoseClientsTheApplicationHasChangedNeverRewrites() {
        assertThat(mayRewrite(rig.start(".topics=~in"))).isTrue();
        assertThat(mayRewrite(rig.start(".topics=~in", "spring.kafka.consumer.properties.client.rack=near")))
                .isFalse();
        Rig.App wrapped = rig.start(".topics=~in");
        wrapped.context()
                .getBean("kafkaConsumerFactory", DefaultKafkaConsumerFactory.class)
                .addPostProcessor(consumer -> consumer);
        assertThat(mayRewrite(wrapped)).isFalse();
    }

    private static boolean mayRewrite(Rig.App app) {
        try (app) {
            Clusters clusters = app.context().getBean(Clusters.class);
            Route route = app.context().getBean(BridgeEngine.class).routes().get(0);
            return BatchFit.mayRewrite(route, clusters.get(route.from()), clusters.get(route.to()));
        }
    }
}
