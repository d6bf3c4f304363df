package dev.twinkafka.mirror;

import static dev.twinkafka.bridge.Rig.numbers;
import static dev.twinkafka.bridge.Rig.values;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.twinkafka.bridge.Rig;
import dev.twinkafka.bridge.RouteStatus;
import dev.twinkafka.internal.runtime.BridgeEngine;
import dev.twinkafka.listener.BridgeListener;
import dev.twinkafka.test.LocalCluster;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.health.contributor.HealthIndicator;

@Execution(ExecutionMode.CONCURRENT)
class GroupSyncTests {

    private static final String SYNC = ".sync-groups=~.*";

    @RegisterExtension
    final Rig rig = new Rig();

    @ParameterizedTest
    @ValueSource(strings = {"at-least-once", "exactly-once"})
    void exactThroughADeletedHeadAbortedAndFilteredRecordsAndEqualTimestamps(String delivery) {
        String topic = rig.topic(rig.a, "in", 2);
        Producer<byte[], byte[]> producer = rig.producer(rig.a, Map.of("transactional.id", topic));
        long timestamp = System.currentTimeMillis();
        producer.initTransactions();
        for (int batch = 0; batch < 6; batch++) {
            producer.beginTransaction();
            numbers(100 * batch, 100 * batch + 100)
                    .forEach(number -> producer.send(
                            new ProducerRecord<>(topic, 0, timestamp, Rig.bytes("k"), Rig.bytes(number))));
            producer.flush();
            if (batch == 2) {
                producer.abortTransaction();
            } else {
                producer.commitTransaction();
            }
        }
        rig.deleteRecords(rig.a, topic, 50);
        // Each hundred records is followed by a marker.
        Map<Long, String> nextAt =
                Map.of(0L, "50", 76L, "76", 77L, "78", 100L, "100", 250L, "300", 504L, "end", 606L, "end");
        nextAt.keySet().forEach(offset -> rig.commit(rig.a, rig.name("g" + offset), topic, 0, offset));

        Rig.App app = rig.start(
                ".topics=~in",
                SYNC,
                ".delivery=" + delivery,
                ".rules[0]=input.body(regex: .*7|5..) -> drop",
                ".rules[1]=default -> topic://~in");

        rig.awaitCommitted(topic, 0, 606);
        nextAt.forEach((offset, next) -> await().untilAsserted(() -> assertThat(
                        unread(rig.b, "g" + offset, topic, 0).stream()
                                .findFirst()
                                .orElse("end"))
                .as("from %d", offset)
                .isEqualTo(next)));
        assertThat(rig.committed(rig.b, rig.name("g76"), topic, 1))
                .as("the empty partition")
                .isZero();
        assertThat(rig.committed(rig.b, rig.group(), topic, 0))
                .as("the route's own group")
                .isEqualTo(-1);
        long target = rig.committed(rig.b, rig.name("g76"), topic, 0);
        app.awaitStatus(status -> status.groups()
                .contains(new GroupPosition(rig.name("g76"), topic, topic, 0, 76L, target, null, true, null)));
    }

    @Test
    void repeatsAfterACrashAreNotReadTwiceAndCompactionOnTheTargetSkipsNothing() {
        String topic = rig.topic(rig.a, "in", 1);
        rig.send(rig.a, topic, 0, numbers(0, 100));
        try (Rig.App app = rig.start(".topics=~in")) {
            app.awaitStatus(status -> status.counts().copied() == 100);
        }
        rig.commit(rig.a, rig.group(), topic, 0, 80);
        rig.send(rig.a, topic, 0, numbers(100, 120));
        rig.commit(rig.a, rig.name("g"), topic, 0, 90);

        rig.start(".topics=~in", SYNC);

        await().untilAsserted(() -> assertThat(unread(rig.b, "g", topic, 0)).isEqualTo(numbers(90, 120)));
        Stream.of("cleanup.policy=compact", "segment.ms=1", "min.cleanable.dirty.ratio=0.0")
                .map(pair -> pair.split("="))
                .forEach(pair -> rig.configure(rig.b, topic, pair[0], pair[1]));
        await().until(() -> {
            rig.send(rig.a, topic, "roll");
            return Collections.frequency(values(rig.read(rig.b, topic)), "85") == 1;
        });
        rig.commit(rig.a, rig.name("late"), topic, 0, 85);
        await().untilAsserted(() -> assertThat(unread(rig.b, "late", topic, 0)).startsWith("85", "86"));
    }

    @Test
    void groupAheadOfTheCopyWaitsAtItsEndAndIsNeverMovedBack() {
        String topic = rig.topic(rig.a, "in", 1);
        rig.send(rig.a, topic, 0, numbers(0, 10));
        Rig.App app = rig.start(".topics=~in", SYNC);
        rig.awaitCommitted(topic, 0, 10);
        app.bridges().pause("r");
        rig.send(rig.a, topic, 0, numbers(10, 30));
        rig.commit(rig.a, rig.name("g"), topic, 0, 20);

        await().until(() -> rig.committed(rig.b, rig.name("g"), topic, 0) == 10);
        app.bridges().resume("r");
        await().until(() -> rig.committed(rig.b, rig.name("g"), topic, 0) == 20);

        rig.commit(rig.a, rig.name("g"), topic, 0, 3);
        app.awaitStatus(status -> status.groups().stream()
                .anyMatch(group -> group.sourceOffset() == 3
                        && group.targetOffset() == 20
                        && !group.ready()
                        && group.reason().contains("is ahead")));
    }

    @Test
    @Tag("slow")
    void groupOnBothClustersIsAnAlarmUntilItRunsOnOneAndAShortOverlapIsNone() {
        String topic = rig.topic(rig.a, "in", 1);
        rig.topic(rig.b, "in", 1);
        String other = rig.topic(rig.a, "other", 1);
        Rig.App app = rig.start(List.of(Rig.Full.class), ".topics=~in", SYNC);
        app.awaitState(RouteStatus.State.RUNNING);
        Gauge gauge = app.context()
                .getBean(MeterRegistry.class)
                .get("twin.kafka.bridge.split")
                .gauge();
        member(rig.a, "unrelated", other);
        member(rig.b, "unrelated", topic);
        Consumer<byte[], byte[]> moving = member(rig.a, "moving", topic);
        member(rig.b, "moving", topic);
        Consumer<byte[], byte[]> forgotten = member(rig.a, "both", topic);
        member(rig.b, "both", topic);
        await().during(Duration.ofSeconds(4)).until(() -> app.health().equals("UP"));
        moving.close();

        await().atMost(Duration.ofSeconds(25)).until(() -> gauge.value() > 0);
        assertThat(app.status().groupsOnBothClusters()).containsExactly(rig.name("both"));
        assertThat(app.health()).isEqualTo("DEGRADED");
        assertThat(app.context()
                        .getBean("bridgesHealthIndicator", HealthIndicator.class)
                        .health()
                        .getDetails()
                        .toString())
                .contains(rig.name("both"));

        forgotten.close();
        await().until(() -> gauge.value() == 0 && app.health().equals("UP"));
    }

    private Consumer<byte[], byte[]> member(LocalCluster cluster, String group, String topic) {
        Consumer<byte[], byte[]> member = rig.closeLater(rig.consumer(cluster, Map.of("group.id", rig.name(group))));
        member.subscribe(List.of(topic));
        await().pollInSameThread()
                .until(() -> member.poll(Duration.ofMillis(50)).isEmpty()
                        && !member.assignment().isEmpty());
        return member;
    }

    @Test
    void groupWithMembersOnTheTargetIsLeftAlone() {
        String topic = rig.topic(rig.a, "in", 1);
        rig.topic(rig.b, "in", 1);
        rig.send(rig.a, topic, 0, numbers(0, 10));
        rig.commit(rig.a, rig.name("g"), topic, 0, 7);
        try (Consumer<byte[], byte[]> member = rig.consumer(rig.b, Map.of("group.id", rig.name("g")))) {
            member.subscribe(List.of(topic));
            await().pollInSameThread()
                    .until(() -> member.poll(Duration.ofMillis(50)).isEmpty()
                            && !member.assignment().isEmpty());

            Rig.App app = rig.start(".topics=~in", SYNC);

            assertThat(app.awaitStatus(status -> !status.groups().isEmpty())
                            .groups()
                            .get(0)
                            .note())
                    .contains("has members");
            assertThat(rig.committed(rig.b, rig.name("g"), topic, 0)).isEqualTo(-1);
        }
        await().until(() -> rig.committed(rig.b, rig.name("g"), topic, 0) == 7);
    }

    @Test
    void repartitionedRouteSkipsNothing() {
        String topic = rig.topic(rig.a, "in", 2);
        rig.topic(rig.b, "in", 3);
        rig.send(rig.a, topic, 0, numbers(0, 100));
        rig.send(rig.a, topic, 1, numbers(100, 200));
        rig.commit(rig.a, rig.name("g"), topic, 0, 60);
        rig.commit(rig.a, rig.name("g"), topic, 1, 30);

        Rig.App app = rig.start(".topics=~in", SYNC);

        app.awaitStatus(status -> status.counts().copied() == 200
                && status.groups().size() == 3
                && status.groups().stream().anyMatch(group -> group.targetOffset() > 0));
        assertThat(IntStream.range(0, 3)
                        .mapToObj(partition -> unread(rig.b, "g", topic, partition))
                        .flatMap(List::stream))
                .containsAll(numbers(60, 100))
                .containsAll(numbers(130, 200));
    }

    @Test
    void failingBackPassesTheOriginalsThatWereReadAsCopies() {
        String topic = rig.topic(rig.a, "in", 1);
        rig.send(rig.a, topic, 0, numbers(0, 20));
        rig.commit(rig.a, rig.name("g"), topic, 0, 5);
        rig.start(
                ".topics=~in",
                SYNC,
                "twin-kafka.routes.back.from=secondary",
                "twin-kafka.routes.back.topics=~in",
                "twin-kafka.routes.back.sync-groups=~g");
        await().until(() -> rig.committed(rig.b, rig.name("g"), topic, 0) == 5);
        rig.awaitRecords(rig.b, topic, 20);
        rig.send(rig.b, topic, 0, numbers(20, 30));

        rig.commit(rig.b, rig.name("g"), topic, 0, 12);
        await().untilAsserted(() -> assertThat(unread(rig.a, "g", topic, 0)).isEqualTo(numbers(12, 30)));
        rig.commit(rig.b, rig.name("g"), topic, 0, 25);
        await().untilAsserted(() -> assertThat(unread(rig.a, "g", topic, 0)).isEqualTo(numbers(25, 30)));
    }

    @Test
    void syncingBothWaysDoesNotTakeTheFirstCopyOfARepeatForRead() {
        String topic = rig.topic(rig.a, "in", 1);
        rig.send(rig.a, topic, 0, numbers(0, 10));
        try (Rig.App app = rig.start(".topics=~in")) {
            app.awaitStatus(status -> status.counts().copied() == 10);
        }
        rig.commit(rig.a, rig.group(), topic, 0, 5);
        rig.commit(rig.a, rig.name("g"), topic, 0, 7);

        Rig.App app = rig.start(
                ".topics=~in",
                SYNC,
                "twin-kafka.routes.back.from=secondary",
                "twin-kafka.routes.back.topics=~in",
                "twin-kafka.routes.back.sync-groups=~g");

        GroupPosition back = await().until(
                        () -> app.bridges().status("back").groups(),
                        all -> !all.isEmpty() && all.get(0).sourceOffset() >= 12)
                .get(0);
        assertThat(List.of(back.sourceOffset(), back.targetOffset())).containsExactly(12L, 7L);
    }

    static class Twins {

        @BridgeListener(id = "r", topics = "${rig}in", syncGroups = "${rig}g")
        List<String> twice(String value) {
            return List.of(value, value);
        }
    }

    @Test
    void equalResultsOfOneRecordAreNotTakenForRepeats() {
        String topic = rig.topic(rig.a, "in", 1);
        rig.send(rig.a, topic, "read", "unread");
        rig.commit(rig.a, rig.name("g"), topic, 0, 1);
        Rig.App app = rig.start(List.of(Twins.class));
        rig.awaitCommitted(topic, 0, 2);

        app.context().getBean(BridgeEngine.class).runLastRound("r");

        assertThat(unread(rig.b, "g", topic, 0)).containsExactly("unread", "unread");
    }

    /** What the group would read from here on. */
    private List<String> unread(LocalCluster cluster, String group, String topic, int partition) {
        long position = rig.committed(cluster, rig.name(group), topic, partition);
        assertThat(position).as("the position of " + group).isNotNegative();
        return values(rig.read(cluster, topic).stream()
                .filter(record -> record.partition() == partition && record.offset() >= position)
                .toList());
    }
}
