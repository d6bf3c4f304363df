package dev.twinkafka.bridge;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.twinkafka.internal.cluster.admin.AdminCalls;
import dev.twinkafka.internal.operations.verify.Comparison;
import dev.twinkafka.internal.provenance.Provenance;
import dev.twinkafka.internal.provenance.TopicLocation;
import dev.twinkafka.test.LocalCluster;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.api.parallel.ResourceLock;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

@Execution(ExecutionMode.CONCURRENT)
class BatchRouteTests {
    private static final String[] ROUTE = {".topics=~in", ".copy=batches", ".sync-groups=~readers"};

    @RegisterExtension
    final Rig rig = new Rig();

    @RegisterExtension
    final Rig fromTroubled = new Rig(Troubled.get().cluster, rig.b);

    /** In batches of 50. */
    static void fill(Rig rig, LocalCluster cluster, String topic, int from, int to) {
        fill(rig, cluster, topic, 0, from, to);
    }

    private static void fill(Rig rig, LocalCluster cluster, String topic, int partition, int from, int to) {
        try (Producer<byte[], byte[]> producer =
                rig.producer(cluster, Map.of("compression.type", "lz4", "linger.ms", 60_000))) {
            for (int number = from; number < to; number++) {
                producer.send(Rig.record(topic, partition, "k" + number, "" + number, "own", "header"));
                if (number % 50 == 49) {
                    producer.flush();
                }
            }
        }
    }

    /** A record of the target, as a route back writes it to the source. */
    static ProducerRecord<byte[], byte[]> broughtBack(Rig rig, ConsumerRecord<byte[], byte[]> there) {
        String topic = there.topic();
        ProducerRecord<byte[], byte[]> returned = new ProducerRecord<>(topic, 0, there.key(), there.value());
        returned.headers()
                .add(
                        Provenance.HEADER,
                        Provenance.write(
                                null,
                                new AdminCalls(rig.b.admin()).describe(topic).orElseThrow(),
                                TopicLocation.of(rig.b.clusterId(), topic),
                                there,
                                (byte) 0,
                                TopicLocation.of(rig.a.clusterId(), topic),
                                there.key(),
                                there.value()));
        return returned;
    }

    private Rig.App start(String... more) {
        return rig.start(Stream.concat(Stream.of(ROUTE), Stream.of(more)).toArray(String[]::new));
    }

    private static boolean forwarded(ConsumerRecord<byte[], byte[]> copy) {
        return Provenance.of(copy) == null;
    }

    /** A partition's first whole batch goes as records, and announces the runs. */
    private static void assertForwardedAfterTheFirstBatch(List<ConsumerRecord<byte[], byte[]>> copies) {
        assertThat(copies.subList(0, 50)).allMatch(copy -> Provenance.of(copy).isBesideRuns());
        assertThat(copies.subList(50, copies.size())).isNotEmpty().allMatch(BatchRouteTests::forwarded);
    }

    @Test
    void forwardedCopiesAreExactAndGroupsAndVerifyFindTheirPlaces() {
        String topic = rig.topic(rig.a, "in", 1);
        rig.send(rig.b, rig.topic(rig.b, "in", 1), "its own");
        fill(rig, rig.a, topic, 0, 1_000);
        rig.commit(rig.a, rig.group(), topic, 0, 20);

        Rig.App app = start();

        List<ConsumerRecord<byte[], byte[]>> copies =
                rig.awaitRecords(rig.b, topic, 981).subList(1, 981);
        assertThat(Rig.values(copies)).isEqualTo(Rig.numbers(20, 1_000));
        assertThat(copies.subList(0, 80)).noneMatch(BatchRouteTests::forwarded);
        assertThat(copies.subList(80, 980))
                .usingRecursiveFieldByFieldElementComparatorOnFields("key", "value", "timestamp")
                .isEqualTo(rig.read(rig.a, topic).subList(100, 1_000))
                .allMatch(copy -> forwarded(copy) && Rig.headers(copy, "own").equals(List.of("header")));
        rig.awaitCommitted(topic, 0, 1_000);
        assertThat(app.status().counts().copied()).isEqualTo(980);
        assertThat(app.verify(topic))
                .extracting(Comparison::missing, Comparison::repeated, Comparison::differing)
                .containsExactly(20L, 0L, 0L);
    }

    @Test
    void partitionsThatShareABrokersConnectionsKeepTheirOrder() {
        String topic = rig.topic(rig.a, "in", 3);
        List<Integer> partitions = List.of(0, 1, 2);
        partitions.forEach(partition -> fill(rig, rig.a, topic, partition, 0, 1_000));

        start();

        List<ConsumerRecord<byte[], byte[]>> copies = rig.awaitRecords(rig.b, topic, 3_000);
        assertThat(copies).filteredOn(BatchRouteTests::forwarded).hasSize(2_850);
        assertThat(partitions).allSatisfy(partition -> {
            assertThat(Rig.values(copies.stream()
                            .filter(copy -> copy.partition() == partition)
                            .toList()))
                    .isEqualTo(Rig.numbers(0, 1_000));
            rig.awaitCommitted(topic, partition, 1_000);
        });
    }

    @Test
    void groupInTheMiddleOfAForwardedBatchIsPlacedExactly() {
        String topic = rig.topic(rig.a, "in", 1);
        rig.send(rig.b, rig.topic(rig.b, "in", 1), "expired");
        rig.deleteRecords(rig.b, topic, 1);
        fill(rig, rig.a, topic, 0, 1_000);
        rig.commit(rig.a, rig.name("readers"), topic, 0, 777);

        start();

        await().until(() -> rig.committed(rig.b, rig.name("readers"), topic, 0), offset -> offset == 778);
        assertForwardedAfterTheFirstBatch(rig.read(rig.b, topic));
    }

    @ParameterizedTest
    @ValueSource(strings = {"records", "batches"})
    void routeBackReturnsNoForwardedCopy(String copy) {
        String topic = rig.topic(rig.a, "in", 1);
        rig.topic(rig.b, "in", 1);
        Rig.App app = start(
                "twin-kafka.routes.back.from=secondary",
                "twin-kafka.routes.back.topics=~in",
                "twin-kafka.routes.back.copy=" + copy);
        await().until(() ->
                app.bridges().statuses().stream().allMatch(status -> status.state() == RouteStatus.State.RUNNING));

        fill(rig, rig.a, topic, 0, 500);
        assertForwardedAfterTheFirstBatch(rig.awaitRecords(rig.b, topic, 500));
        fill(rig, rig.b, topic, 500, 1_000);

        await().until(() -> app.bridges().statuses().stream()
                .allMatch(status -> status.counts().looped() == 500));
        assertThat(Rig.values(rig.read(rig.a, topic))).isEqualTo(Rig.numbers(0, 1_000));
        assertThat(Rig.values(rig.read(rig.b, topic))).isEqualTo(Rig.numbers(0, 1_000));
    }

    @Test
    void nextHopCarriesTheHistoryOfAForwardedCopy() {
        String topic = rig.topic(rig.a, "in", 1);
        fill(rig, rig.a, topic, 0, 100);
        start();
        rig.awaitRecords(rig.b, topic, 100);

        rig.start(".from=secondary", ".topics=~in", ".target-topic=~third", ".copy=batches", ".group=~hop");

        assertThat(rig.awaitRecords(rig.a, rig.name("third"), 100))
                .allMatch(copy -> Provenance.of(copy).hasBeenIn(TopicLocation.of(rig.a.clusterId(), topic), false));
    }

    @Test
    void routeThatSeesItsForwardedRecordsComeBackStops() {
        String topic = rig.topic(rig.a, "in", 1);
        fill(rig, rig.a, topic, 0, 100);
        Rig.App app = start();
        ConsumerRecord<byte[], byte[]> copy =
                rig.awaitRecords(rig.b, topic, 100).get(57);
        rig.awaitCommitted(topic, 0, 100);

        // As a release that knows no runs would bring it back.
        rig.send(rig.a, List.of(broughtBack(rig, copy)));

        assertThat(app.awaitState(RouteStatus.State.BLOCKED).problems().get(0))
                .contains(topic + "-0@100", "brought it back", "Upgrade it");
    }

    @Test
    void batchThatTheTargetRefusesCostsOnlyItsBadRecord() {
        String topic = rig.topic(rig.a, "in", 1);
        rig.topic(rig.b, "in", 1, "cleanup.policy=compact");
        fill(rig, rig.a, topic, 0, 200);
        try (Producer<byte[], byte[]> producer =
                rig.producer(rig.a, Map.of("compression.type", "lz4", "linger.ms", 60_000))) {
            Rig.numbers(200, 250)
                    .forEach(number ->
                            producer.send(Rig.record(topic, 0, number.equals("225") ? null : number, number)));
        }
        fill(rig, rig.a, topic, 250, 400);

        start(".dlq-topic=~dlq");

        assertThat(rig.awaitValues(rig.a, rig.name("dlq"), 1)).containsExactly("225");
        assertThat(rig.awaitValues(rig.b, topic, 399))
                .isEqualTo(Rig.numbers(0, 400).stream()
                        .filter(number -> !number.equals("225"))
                        .toList());
    }

    @Test
    void batchThatExpandsPastTheLimitBlocksAtItsRecord() {
        String topic = rig.topic(rig.a, "in", 1);
        fill(rig, rig.a, topic, 0, 100);
        Rig.get(rig.producer(rig.a, Map.of("compression.type", "zstd"))
                .send(new ProducerRecord<>(topic, new byte[3_000_000])));

        Rig.App app = start(".max-record-size=1MB");

        assertThat(app.awaitState(RouteStatus.State.BLOCKED).problems().get(0))
                .contains(topic + "-0@100", "max-record-size");
        assertThat(rig.read(rig.b, topic)).hasSize(100).last().matches(BatchRouteTests::forwarded);
    }

    @Test
    @ResourceLock(Troubled.LOCK)
    void damagedBatchIsReportedAndNeverForwarded() throws IOException {
        Rig own = fromTroubled;
        String topic = own.topic(own.a, "in", 1);
        fill(own, own.a, topic, 0, 150);
        Troubled.get().damageLastBatch(topic);

        Rig.App app = own.start(".topics=~in", ".copy=batches");

        app.awaitStatus(status -> status.problems().toString().contains("corrupt"));
        own.awaitCommitted(topic, 0, 100);
        assertThat(own.read(own.b, topic)).hasSize(100).last().matches(BatchRouteTests::forwarded);
        own.delete(own.a, topic);
    }

    @Test
    @ResourceLock(Troubled.LOCK)
    void sourceThatIsCutBackAndGrowsAgainIsReadOnFromTheCut() throws IOException {
        Rig own = fromTroubled;
        String topic = own.topic(own.a, "in", 1);
        fill(own, own.a, topic, 0, 150);
        Rig.App app = own.start(".topics=~in", ".copy=batches");
        own.awaitCommitted(topic, 0, 150);
        app.bridges().pause("r");

        Troubled.get().losePowerAndTruncate(100, topic);
        fill(own, own.a, topic, 150, 300);
        app.bridges().resume("r");

        assertThat(own.awaitValues(own.b, topic, 300)).isEqualTo(Rig.numbers(0, 300));
        assertThat(app.status().notices().toString()).contains("truncated", "150 to 100");
    }

    @Test
    void pauseAndEndHoldBatchesBack() {
        String topic = rig.topic(rig.a, "in", 1);
        fill(rig, rig.a, topic, 0, 100);
        Instant end = Instant.now().plusSeconds(1_800);
        Rig.App app = start(".end=" + end);
        rig.awaitCommitted(topic, 0, 100);

        app.bridges().pause("r");
        fill(rig, rig.a, topic, 100, 200);
        try (Producer<byte[], byte[]> producer =
                rig.producer(rig.a, Map.of("compression.type", "lz4", "linger.ms", 60_000))) {
            Rig.numbers(0, 50)
                    .forEach(number -> producer.send(
                            new ProducerRecord<>(topic, 0, end.toEpochMilli() + 1, null, Rig.bytes("late"))));
        }
        app.awaitStatus(status -> status.lag() == 150);
        assertThat(rig.read(rig.b, topic)).hasSize(100);
        app.bridges().resume("r");

        app.awaitStatus(status -> status.counts().filtered() == 50);
        assertThat(Rig.values(rig.read(rig.b, topic))).isEqualTo(Rig.numbers(0, 200));
    }

    @Test
    void targetWithAnotherPartitionCountGetsRecordsAndANotice() {
        String topic = rig.topic(rig.a, "in", 1);
        rig.topic(rig.b, "in", 2);
        fill(rig, rig.a, topic, 0, 100);

        Rig.App app = rig.start(".topics=~in", ".copy=batches");

        assertThat(rig.awaitRecords(rig.b, topic, 100)).noneMatch(BatchRouteTests::forwarded);
        assertThat(app.status().notices()).anyMatch(notice -> notice.contains("record by record"));
    }

    @Test
    void recreatedSourceIsCopiedFromItsStart() {
        String topic = rig.topic(rig.a, "in", 1);
        fill(rig, rig.a, topic, 0, 100);
        start();
        rig.awaitCommitted(topic, 0, 100);

        rig.recreate(rig.a, topic);
        fill(rig, rig.a, topic, 100, 400);

        assertThat(rig.awaitValues(rig.b, topic, 400)).isEqualTo(Rig.numbers(0, 400));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            .delivery=exactly-once | delivery: exactly-once
            .target-key={topic} | a target-key
            .partitioning=key | partitioning: key
            .correlation.id.header=other | context headers
            secondary.kafka.producer.properties.enable.idempotence=false | enable.idempotence=false
            secondary.kafka.producer.properties.partitioner.class=org.apache.kafka.clients.producer.RoundRobinPartitioner | partitioner.class
            """)
    void whatNeedsEachRecordIsRefusedByName(String setting, String named) {
        assertThatThrownBy(() -> start(setting))
                .hasMessageContainingAll("twin-kafka.routes.r.copy is 'batches'", named);
    }
}
