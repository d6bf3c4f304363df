package dev.twinkafka.bridge;

import static dev.twinkafka.bridge.Rig.bytes;
import static dev.twinkafka.bridge.Rig.numbers;
import static dev.twinkafka.bridge.Rig.values;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.time.Duration;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.CooperativeStickyAssignor;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.internals.RecordHeader;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

@Execution(ExecutionMode.CONCURRENT)
class CopyTests {

    @RegisterExtension
    final Rig rig = new Rig();

    @Test
    void manyIdleRoutesCopyWhatArrivesAndCommitIt() {
        String topic = rig.topic(rig.a, "in", 1);
        List<String> ids = numbers(0, 20).stream().map(number -> "r" + number).toList();
        Rig.App app = rig.start(ids.stream()
                .flatMap(id -> Stream.of(id + ".topics=~in", id + ".target-topic=~" + id))
                .map(setting -> "twin-kafka.routes." + setting)
                .toArray(String[]::new));
        await().until(() -> ids.stream().allMatch(id -> app.bridges().status(id).state() == RouteStatus.State.RUNNING));

        rig.send(rig.a, topic, "first", "second");

        ids.forEach(id -> assertThat(rig.awaitValues(rig.b, rig.name(id), 2)).containsExactly("first", "second"));
        app.close();
        ids.forEach(id -> assertThat(rig.committed(rig.a, rig.name("app." + id), topic, 0))
                .isEqualTo(2));
    }

    @ParameterizedTest
    @ValueSource(strings = {"at-least-once", "exactly-once"})
    void awkwardRecordsArriveIdentical(String delivery) {
        String topic = rig.topic(rig.a, "in", 1, "retention.ms=-1");
        long yearAgo = System.currentTimeMillis() - Duration.ofDays(365).toMillis();
        List<Header> odd = List.of(
                new RecordHeader("twice", bytes("1")),
                new RecordHeader("null", null),
                new RecordHeader("", new byte[0]),
                new RecordHeader("binary", new byte[] {0, -1, -128}),
                new RecordHeader("twice", bytes("2")),
                new RecordHeader("näme ☃", bytes("x")));
        rig.send(
                rig.a,
                List.of(
                        new ProducerRecord<>(topic, 0, bytes("tombstone"), null),
                        new ProducerRecord<>(topic, 0, new byte[0], new byte[0]),
                        new ProducerRecord<>(topic, 0, null, null),
                        new ProducerRecord<>(topic, 0, yearAgo, null, bytes("old")),
                        new ProducerRecord<>(topic, 0, 0L, bytes("k"), new byte[] {0, -1}, odd)));

        rig.start(".topics=~in", ".delivery=" + delivery);

        List<ConsumerRecord<byte[], byte[]>> copies = rig.awaitRecords(rig.b, topic, 5);
        assertThat(copies.stream().map(CopyTests::content))
                .containsExactlyElementsOf(
                        rig.read(rig.a, topic).stream().map(CopyTests::content).toList());
        assertThat(copies.get(0).headers()).extracting(Header::key).containsExactly("twin.provenance");
        rig.awaitCommitted(topic, 0, 5);
    }

    private static String content(ConsumerRecord<byte[], byte[]> record) {
        return Arrays.toString(record.key())
                + Arrays.toString(record.value())
                + record.timestamp()
                + Arrays.stream(record.headers().toArray())
                        .filter(header -> !header.key().startsWith("twin."))
                        .toList();
    }

    @Test
    void abortedRecordsStayBehindAndMarkersLeaveNoLag() {
        String topic = rig.topic(rig.a, "in", 1);
        Producer<byte[], byte[]> producer = rig.producer(rig.a, Map.of("transactional.id", topic));
        producer.initTransactions();
        for (String value : List.of("kept", "aborted", "also kept", "aborted")) {
            producer.beginTransaction();
            Rig.get(producer.send(Rig.record(topic, 0, null, value)));
            if (value.equals("aborted")) {
                producer.abortTransaction();
            } else {
                producer.commitTransaction();
            }
        }

        Rig.App app = rig.start(".topics=~in", "spring.kafka.consumer.isolation-level=read_uncommitted");

        rig.awaitCommitted(topic, 0, 8);
        assertThat(values(rig.read(rig.b, topic))).containsExactly("kept", "also kept");
        assertThat(app.status().lag()).isZero();
        assertThat(app.status().counts().missing()).isZero();
    }

    @Test
    void applicationKeysNameTheMemberAndTheGroupAndHoldRoutesBack() {
        rig.topic(rig.a, "in", 1);
        Rig.App app = rig.start(
                ".topics=~in",
                "twin-kafka.instance-id=pod-7",
                "twin-kafka.group-prefix=~team",
                "twin-kafka.auto-startup=false");
        assertThat(app.status().state()).isEqualTo(RouteStatus.State.STOPPED);

        app.context().start();

        app.awaitState(RouteStatus.State.RUNNING);
        String group = rig.name("team.r");
        assertThat(Rig.get(rig.a.admin().describeConsumerGroups(List.of(group)).all())
                        .get(group)
                        .members())
                .extracting(member -> member.groupInstanceId().orElse(""))
                .containsExactly("pod-7-r-0");
    }

    @Test
    void routesRunBothWays() {
        rig.send(rig.a, rig.topic(rig.a, "up", 1), "up");
        rig.send(rig.b, rig.topic(rig.b, "down", 1), "down");

        rig.start(
                ".topics=~up",
                ".target-topic={source}.{topic}",
                "twin-kafka.routes.back.from=secondary",
                "twin-kafka.routes.back.topics=~down");

        assertThat(rig.awaitValues(rig.b, "primary." + rig.name("up"), 1)).containsExactly("up");
        assertThat(rig.awaitValues(rig.a, rig.name("down"), 1)).containsExactly("down");
    }

    @Test
    void settingsThatWouldLoseRecordsDoNotReachTheRoute() {
        String topic = rig.topic(rig.a, "in", 1);
        rig.topic(rig.b, "in", 1, "max.message.bytes=1000");
        rig.send(
                rig.a,
                List.of(
                        Rig.record(topic, 0, null, "small"),
                        Rig.record(topic, 0, null, "x".repeat(5000)),
                        Rig.record(topic, 0, null, "behind")));

        Rig.App app = rig.start(
                ".topics=~in",
                "secondary.kafka.producer.acks=0",
                "secondary.kafka.producer.compression-type=none",
                "secondary.kafka.producer.properties.enable.idempotence=false",
                "spring.kafka.consumer.enable-auto-commit=true",
                "spring.kafka.consumer.auto-commit-interval=1ms",
                "spring.kafka.consumer.auto-offset-reset=latest",
                "spring.kafka.producer.transaction-id-prefix=~a",
                "spring.kafka.consumer.value-deserializer=org.apache.kafka.common.serialization.LongDeserializer");

        app.awaitStatus(status -> status.counts().errors() >= 3);
        rig.awaitCommitted(topic, 0, 1);
        assertThat(values(rig.read(rig.b, topic))).containsExactly("small");
    }

    @ParameterizedTest
    @CsvSource({"at-least-once,classic", "exactly-once,classic", "at-least-once,consumer"})
    void instancesJoiningAndLeavingUnderLoadMakeNoDuplicates(String delivery, String protocol) {
        String topic = rig.topic(rig.a, "in", 4);
        IntStream.range(0, 4).forEach(partition -> rig.send(rig.a, topic, partition, numbers(0, 5000)));
        String[] route = {
            ".topics=~in",
            ".delivery=" + delivery,
            ".max-bytes-per-second=8KB",
            "spring.kafka.consumer.properties.group.protocol=" + protocol
        };

        Rig.App first = rig.start(route);
        first.awaitStatus(status -> status.counts().copied() > 0);
        Rig.App second = rig.start(route);
        second.awaitStatus(status -> status.counts().copied() > 0);
        first.close();
        second.close();
        assertThat(rig.read(rig.b, topic)).as("both stopped mid-copy").hasSizeLessThan(20_000);
        rig.start(route[0], route[1], route[3], ".concurrency=2");

        IntStream.range(0, 4).forEach(partition -> rig.awaitCommitted(topic, partition, 5000));
        assertThat(values(rig.read(rig.b, topic)))
                .isEqualTo(Collections.nCopies(4, numbers(0, 5000)).stream()
                        .flatMap(List::stream)
                        .toList());
    }

    @Test
    void stopDuringARebalanceStillCommits() {
        String topic = rig.topic(rig.a, "in", 2);
        rig.send(rig.a, topic, 0, numbers(0, 5000));
        rig.send(rig.a, topic, 1, numbers(0, 5000));
        Map<String, Object> member = Map.of(
                "group.id",
                rig.group(),
                "max.poll.interval.ms",
                4_000,
                "partition.assignment.strategy",
                CooperativeStickyAssignor.class.getName());
        // A member that has stopped polling holds up the next rebalance.
        org.apache.kafka.clients.consumer.Consumer<byte[], byte[]> sluggish =
                rig.closeLater(rig.consumer(rig.a, member));
        Rig.App app =
                rig.start(".topics=~in", ".max-bytes-per-second=2KB", "spring.kafka.consumer.heartbeat-interval=100ms");
        app.awaitStatus(status -> status.counts().copied() > 0);
        sluggish.subscribe(List.of(rig.topic(rig.a, "other", 1)));
        await().pollInSameThread()
                .until(() -> sluggish.poll(Duration.ofMillis(50)).isEmpty()
                        && !sluggish.assignment().isEmpty());
        Rig.App joining = rig.start(".topics=~other", "spring.kafka.consumer.heartbeat-interval=100ms");
        app.awaitStatus(status -> status.counts().copied()
                > rig.committed(rig.a, rig.group(), topic, 0) + rig.committed(rig.a, rig.group(), topic, 1) + 200);

        app.close();

        joining.close();
        assertThat(rig.committed(rig.a, rig.group(), topic, 0) + rig.committed(rig.a, rig.group(), topic, 1))
                .isEqualTo(rig.read(rig.b, topic).size());
    }

    @Test
    void missingTargetHoldsOnlyItsOwnPartitionsAndSaysWhatToCreate() {
        rig.send(rig.a, rig.topic(rig.a, "absent", 2), "waits");
        rig.send(rig.a, rig.topic(rig.a, "present", 1), "goes");
        rig.topic(rig.b, "present", 1);

        Rig.App app = rig.start(".topics=~absent,~present", ".create-topics=false");

        assertThat(rig.awaitValues(rig.b, rig.name("present"), 1)).containsExactly("goes");
        assertThat(app.awaitState(RouteStatus.State.BLOCKED).problems())
                .singleElement()
                .asString()
                .contains(rig.name("absent"), "Create it with 2 partitions");
        assertThat(app.health()).isEqualTo("DOWN");
        assertThat(rig.partitions(rig.b, rig.name("absent"))).isZero();
        rig.topic(rig.b, "absent", 2);
        assertThat(rig.awaitValues(rig.b, rig.name("absent"), 1)).containsExactly("waits");
        app.awaitState(RouteStatus.State.RUNNING);
    }

    @Test
    void batchesLargerThanTheTargetAllowsStillArriveInOrder() {
        String topic = rig.topic(rig.a, "in", 1);
        rig.topic(rig.b, "in", 1, "max.message.bytes=4000");
        rig.send(rig.a, topic, 0, numbers(0, 5000));

        rig.start(".topics=~in");

        assertThat(rig.awaitValues(rig.b, topic, 5000)).isEqualTo(numbers(0, 5000));
    }
}
