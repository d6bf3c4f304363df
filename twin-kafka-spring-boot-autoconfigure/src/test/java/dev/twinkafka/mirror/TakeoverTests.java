package dev.twinkafka.mirror;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.twinkafka.bridge.Rig;
import dev.twinkafka.bridge.RouteStatus;
import dev.twinkafka.internal.history.UnknownHistory;
import dev.twinkafka.internal.operations.Verdict;
import dev.twinkafka.internal.operations.verify.Comparison;
import dev.twinkafka.internal.problem.Problem;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** MirrorMaker's copies and offsets are written by hand here. The runner's tests use the real one. */
class TakeoverTests {

    private static final String[] OUT = {
        "kafka.cluster.alias=~A", ".topics=~in", ".start=mirror-maker", ".sync-groups=~g.*"
    };
    private static final String[] BACK = {
        "kafka.cluster.alias=~A", ".from=secondary", ".topics=~in", ".group=~back", ".sync-groups=~g.*"
    };

    @RegisterExtension
    final Rig rig = new Rig();

    private final long base = System.currentTimeMillis() - 60_000;
    private String topic;

    @BeforeEach
    void fillTheSource() {
        topic = rig.topic(rig.a, "in", 2);
        rig.send(rig.a, Moves.stamped(topic, base, 0, 100));
    }

    /** It crashed once at 30 and went back to 20, and was killed at 70 with 59 stored. */
    private void mirror() {
        rig.topic(rig.b, "in", 2);
        rig.send(rig.b, Moves.stamped(topic, base, 0, 30));
        rig.send(rig.b, Moves.stamped(topic, base, 20, 70));
        store(0, 59);
    }

    private void store(int partition, long offset) {
        String offsets = "mm2-offsets." + rig.name("A") + ".internal";
        rig.b.createTopic(offsets, 2);
        store(offsets, "MirrorSourceConnector", topic, partition, offset);
        rig.b.send(offsets, "not json", "at all");
    }

    private void store(String offsets, String connector, String copied, int partition, long offset) {
        rig.b.send(
                offsets,
                "[\"%s\",{\"cluster\":\"%s\",\"partition\":%d,\"topic\":\"%s\"}]"
                        .formatted(connector, rig.name("A"), partition, copied),
                "{\"offset\":" + offset + "}");
    }

    private static String problem(Rig.App app, RouteStatus.State state) {
        return app.awaitStatus(
                        status -> status.state() == state && !status.problems().isEmpty())
                .problems()
                .get(0);
    }

    private static List<ProducerRecord<byte[], byte[]>> stamped(String name, int partition, long from, int count) {
        return IntStream.range(0, count)
                .mapToObj(number -> new ProducerRecord<byte[], byte[]>(
                        name, partition, from + number, null, Rig.bytes("p" + number)))
                .toList();
    }

    @Test
    void whatMirrorMakerLeftBehindStaysAndALaterPartitionIsReadWhole() {
        rig.send(rig.a, stamped(topic, 1, base, 100));
        // It was killed before it stored an offset for this one.
        String unstored = rig.topic(rig.a, "in-unstored", 1);
        rig.send(rig.a, Moves.stamped(unstored, base, 0, 50));
        rig.send(rig.b, Moves.stamped(rig.topic(rig.b, "in-unstored", 1), base, 40, 45));
        mirror();
        rig.send(rig.a, stamped(topic, 1, System.currentTimeMillis() + 1, 1));
        String[] settings = {"kafka.cluster.alias=~A", ".topic-pattern=~in.*", ".start=mirror-maker,reset=latest"};

        try (Rig.App app = rig.start(settings)) {
            await().until(() -> Moves.status(app), status -> status.verdict() == Verdict.OK);
        }
        assertThat(Rig.values(rig.read(rig.b, topic))).hasSize(111).endsWith("99", "p0");
        assertThat(Rig.values(rig.read(rig.b, unstored))).isEqualTo(Rig.numbers(40, 50));

        String later = rig.topic(rig.a, "in-later", 1);
        rig.send(rig.a, Moves.stamped(later, base, 0, 5));
        rig.start(settings);
        assertThat(rig.awaitValues(rig.b, later, 5)).isEqualTo(Rig.numbers(0, 5));
    }

    @Test
    void partitionThatTheOldMirrorMakerNeverCommittedBeginsWhereItStopped() {
        rig.send(rig.a, stamped(topic, 1, base + 10, 55));
        rig.commit(rig.a, rig.group(), topic, 0, 61);

        rig.start(".topics=~in", ".start=old-mirror-maker");

        rig.awaitCommitted(topic, 0, 100);
        rig.awaitCommitted(topic, 1, 55);
        assertThat(Rig.values(rig.read(rig.b, topic))).hasSize(44).endsWith("99", "p50", "p51", "p52", "p53", "p54");
    }

    @ParameterizedTest
    @ValueSource(strings = {"mirror-maker,reset=latest", "old-mirror-maker"})
    void deletedTargetDoesNotGetWhatMirrorMakerLeftBehind(String start) {
        rig.send(rig.a, stamped(topic, 1, base - 100, 5));
        mirror();
        if (start.startsWith("old")) {
            rig.commit(rig.a, rig.group(), topic, 0, 70);
        }
        String[] settings = {"kafka.cluster.alias=~A", ".topics=~in", ".start=" + start};
        try (Rig.App app = rig.start(settings)) {
            rig.awaitCommitted(topic, 1, 5);
            rig.send(rig.a, topic, 1, List.of("new"));
            await().until(() -> Moves.status(app), status -> status.verdict() == Verdict.OK);
        }
        rig.delete(rig.b, topic);

        // Nothing says where MirrorMaker began in the partition that it copied.
        assertThat(problem(rig.start(settings), RouteStatus.State.BLOCKED))
                .contains(topic + "-0", "at which offset it began");
        assertThat(rig.awaitValues(rig.b, topic, 1)).containsExactly("new");
    }

    @Test
    void groupThatMirrorMakerSyncedRoughlyIsPlacedExactlyAlthoughItWasSeenBeforeTheTakeover() {
        // Not the first partition, which must have a position before any group of its topic is synced.
        rig.topic(rig.b, "in", 2);
        rig.send(rig.a, stamped(topic, 1, base, 100));
        rig.send(rig.b, stamped(topic, 1, base, 70));
        rig.commit(rig.a, rig.name("g"), topic, 1, 50);
        rig.commit(rig.b, rig.name("g"), topic, 1, 35);
        rig.start(OUT)
                .awaitStatus(status -> status.state() == RouteStatus.State.BLOCKED
                        && !status.groups().isEmpty());

        store(1, 69);

        await().until(() -> rig.committed(rig.b, rig.name("g"), topic, 1), offset -> offset == 50);
    }

    @Test
    void sharedTimestampsHoldNoRouteThatCopiesTheSameWay() {
        mirror();
        String filled = rig.topic(rig.a, "filled", 1);
        rig.send(rig.a, Moves.stamped(filled, base, 0, 20));
        Rig.App takeover = rig.start(OUT);
        Rig.App plain = rig.start(".topics=~filled", ".group=~plain");
        rig.awaitRecords(rig.b, filled, 20);

        assertThat(holdingIfDenied(takeover, topic)).isNull();
        assertThat(holdingIfDenied(plain, filled)).isNull();
        assertThat(holdingIfDenied(plain, topic)).asString().contains("seems to hold");
    }

    private static @Nullable Problem holdingIfDenied(Rig.App app, String name) {
        return new UnknownHistory(
                        Moves.route(app, "r"),
                        List.of(),
                        Moves.clusters(app).primary(),
                        Moves.clusters(app).secondary())
                .holding(new TopicPartition(name, 0), true);
    }

    @Test
    void takeoverThatHasBegunIsNotAskedAboutMirrorMakersOtherTopics() {
        mirror();
        String[] settings = {"kafka.cluster.alias=~A", ".topic-pattern=~in.*", ".start=mirror-maker"};
        Rig.App app = rig.start(settings);
        rig.awaitCommitted(topic, 0, 100);
        app.close();
        String left = rig.topic(rig.a, "in.internal", 1);
        store("mm2-offsets." + rig.name("A") + ".internal", "MirrorSourceConnector", left, 0, 2);
        rig.send(rig.a, topic, 0, List.of("later"));

        rig.start(settings);

        assertThat(rig.awaitValues(rig.b, topic, 111)).endsWith("later");
    }

    @Test
    void flowThatIsAddedTheOtherWayReturnsOnlyWhatWasWrittenThere() {
        mirror();
        rig.send(rig.b, topic, "written there");

        Rig.App app = rig.start(
                "kafka.cluster.alias=~A",
                "secondary.kafka.cluster.alias=~B",
                ".topics=~in",
                ".start=mirror-maker",
                "twin-kafka.routes.back.from=secondary",
                "twin-kafka.routes.back.topics=~in",
                "twin-kafka.routes.back.group=~back",
                "twin-kafka.routes.back.start=mirror-maker");

        await().until(() -> Moves.status(app), status -> status.verdict() == Verdict.OK);
        assertThat(Rig.values(rig.read(rig.a, topic))).hasSize(101).endsWith("99", "written there");
        assertThat(rig.read(rig.b, topic)).hasSize(111);
    }

    @Test
    void offsetsOfTwoConnectorsAreAQuestionAndTheNamedOneCountsOnceTheTargetStandsStill() {
        rig.send(rig.b, Moves.stamped(rig.topic(rig.b, "in", 2), base, 0, 70));
        String offsets = rig.topic(rig.b, "connect-offsets", 2);
        store(offsets, "successor", topic, 0, 69);
        store(offsets, "deleted", topic, 0, 19);
        String start = ".start=mirror-maker:" + offsets;

        try (Rig.App app = rig.start("kafka.cluster.alias=~A", ".topics=~in", start + ",group=~workers")) {
            assertThat(problem(app, RouteStatus.State.BLOCKED)).contains("deleted, successor", "connector=<name>");
        }
        Rig.App app = rig.start("kafka.cluster.alias=~A", ".topics=~in", start + ",connector=successor");
        assertThat(problem(app, RouteStatus.State.WAITING)).contains("may still be running");
        rig.send(rig.b, Moves.stamped(topic, base, 70, 80));

        rig.awaitCommitted(topic, 0, 100);
        assertThat(Rig.values(rig.read(rig.b, topic))).isEqualTo(Rig.numbers(0, 100));
        store(offsets, "successor", topic, 0, 80);
        assertThat(Moves.status(app).problems()).anyMatch(problem -> problem.contains("arrive twice"));
    }

    @Test
    void internalTopicIsCopiedOnlyIfAskedForAndNoCopyEndsUnnoticed() {
        mirror();
        String never = rig.topic(rig.a, "inner-internal", 1);
        String copied = rig.topic(rig.a, "in.internal", 1);
        rig.send(rig.a, never, "private");
        rig.send(rig.a, Moves.stamped(copied, base, 0, 5));
        rig.send(rig.b, Moves.stamped(rig.topic(rig.b, "in.internal", 1), base, 0, 3));
        store("mm2-offsets." + rig.name("A") + ".internal", "MirrorSourceConnector", copied, 0, 2);

        try (Rig.App app = rig.start("kafka.cluster.alias=~A", ".topic-pattern=~in.*", ".start=mirror-maker")) {
            assertThat(problem(app, RouteStatus.State.BLOCKED))
                    .contains(copied, "topic-pattern")
                    .doesNotContain(never);
        }
        Rig.App app = rig.start("kafka.cluster.alias=~A", ".topic-pattern=~in.*," + copied, ".start=mirror-maker");

        await().until(() -> Moves.status(app), status -> status.verdict() == Verdict.OK);
        assertThat(Rig.values(rig.read(rig.b, copied))).isEqualTo(Rig.numbers(0, 5));
        assertThat(rig.partitions(rig.b, never)).isZero();
    }

    @Test
    void groupIsNotPlacedPastWhatAnApplicationWroteAmongTheCopies() {
        rig.send(rig.b, Moves.stamped(rig.topic(rig.b, "in", 2), base, 0, 30));
        rig.send(rig.b, topic, "written there");
        rig.send(rig.b, Moves.stamped(topic, base, 30, 70));
        store(0, 69);
        Map.of("g10", 10, "g50", 50, "g90", 90)
                .forEach((group, offset) -> rig.commit(rig.a, rig.name(group), topic, 0, offset));
        Rig.App app = rig.start(OUT);

        await().untilAsserted(() -> assertThat(
                        Stream.of("g10", "g50", "g90").map(group -> rig.committed(rig.b, rig.name(group), topic, 0)))
                .containsExactly(10L, 30L, 30L));
        assertThat(Moves.status(app).groups())
                .filteredOn(group -> !group.ready())
                .hasSize(2)
                .allSatisfy(group -> assertThat(group.reason()).contains(topic + "-0@30, which is not a copy"));
    }

    @Test
    void copiesOnlyWhatIsLeftAndPlacesGroupsOnBothSidesOfTheLine() {
        mirror();
        rig.send(rig.a, topic, 1, List.of("no stored offset"));
        Map.of("g10", 10, "g40", 40, "g70", 70, "g90", 90)
                .forEach((group, offset) -> rig.commit(rig.a, rig.name(group), topic, 0, offset));
        Rig.App app = rig.start(OUT);

        await().until(() -> Moves.status(app), status -> status.verdict() == Verdict.OK);
        assertThat(Rig.values(rig.read(rig.b, topic))).hasSize(111).endsWith("98", "99", "no stored offset");
        assertThat(Stream.of("g10", "g40", "g70", "g90").map(group -> rig.committed(rig.b, rig.name(group), topic, 0)))
                .containsExactly(10L, 50L, 80L, 100L);
        assertThat(Moves.status(app).groups())
                .filteredOn(group -> group.reason() != null)
                .singleElement()
                .satisfies(group -> {
                    assertThat(group.group()).endsWith("g10");
                    assertThat(group.reason()).contains("may read some records again");
                });
        assertThat(app.verify(topic))
                .extracting(Comparison::records, Comparison::missing, Comparison::repeated)
                .containsExactly(101L, 0L, 10L);
        assertThat(Stream.of(45, 85, 100)
                        .map(offset ->
                                Moves.translate(app, topic + "-0@" + offset).targetOffset()))
                .containsExactly(55L, 95L, 110L);

        rig.deleteRecords(rig.b, topic, 5);
        assertThat(app.verify(topic).missing()).isEqualTo(5);
    }

    @Test
    void routeBackWaitsForTheLineReturnsNoOldCopyAndTakesGroupsHome() {
        mirror();
        Rig.App back = rig.start(BACK);
        assertThat(back.awaitState(RouteStatus.State.BLOCKED).problems().get(0))
                .contains("where they end is not known", "start: mirror-maker");

        rig.start(OUT).awaitState(RouteStatus.State.RUNNING);
        rig.awaitRecords(rig.b, topic, 110);
        rig.send(rig.b, topic, "written there");
        rig.commit(rig.b, rig.name("gInside"), topic, 0, 50);
        rig.commit(rig.b, rig.name("gAll"), topic, 0, 111);

        assertThat(rig.awaitValues(rig.a, topic, 101)).hasSize(101).endsWith("99", "written there");
        await().untilAsserted(() -> assertThat(
                        Stream.of("gInside", "gAll").map(group -> rig.committed(rig.a, rig.name(group), topic, 0)))
                .containsExactly(40L, 101L));
        assertThat(back.verify(topic))
                .extracting(Comparison::records, Comparison::missing)
                .containsExactly(1L, 0L);
    }

    @Test
    void targetThatLacksTheLastStoredRecordIsNotTakenForHistory() {
        rig.topic(rig.b, "in", 2);
        rig.send(rig.b, topic, "its own");
        store(0, 59);

        assertThat(rig.start(OUT)
                        .awaitState(RouteStatus.State.BLOCKED)
                        .problems()
                        .get(0))
                .contains("has no record like that one");
    }

    @Test
    void offsetsThatDoNotFitBlockWithTheFix() {
        store(0, 59);

        assertThat(rig.start(OUT)
                        .awaitState(RouteStatus.State.BLOCKED)
                        .problems()
                        .get(0))
                .contains("missing or empty", "target-topic");
        assertThat(rig.start(".topics=~in", ".start=mirror-maker", ".group=~other")
                        .awaitState(RouteStatus.State.BLOCKED)
                        .problems()
                        .get(0))
                .contains("kafka.cluster.alias");
        assertThat(rig.read(rig.b, topic)).isEmpty();
    }
}
