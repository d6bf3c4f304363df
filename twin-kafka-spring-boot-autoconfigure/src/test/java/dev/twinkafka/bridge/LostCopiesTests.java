package dev.twinkafka.bridge;

import static dev.twinkafka.bridge.Rig.numbers;
import static dev.twinkafka.bridge.Rig.values;
import static dev.twinkafka.mirror.Moves.status;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.twinkafka.internal.cluster.admin.AdminCalls;
import dev.twinkafka.internal.operations.MoveStatus;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.api.parallel.ResourceLock;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A target that lacks copies gets them again, and what cannot be put right stays red until someone accepts it. */
@Execution(ExecutionMode.CONCURRENT)
class LostCopiesTests {

    private final Troubled troubled = Troubled.get();

    @RegisterExtension
    final Rig rig = new Rig();

    @RegisterExtension
    final Rig toTroubled = new Rig(rig.a, troubled.cluster);

    @ParameterizedTest
    @CsvSource({
        ".copy=records,true",
        ".copy=records,false",
        ".delivery=exactly-once,true",
        ".delivery=exactly-once,false",
        ".copy=batches,true",
        ".copy=batches,false"
    })
    void deletedTargetIsFilledAgainInItsSourcesShape(String mode, boolean running) {
        String topic = rig.topic(rig.a, "in", 3, "cleanup.policy=compact");
        rig.send(rig.a, topic, 0, numbers(0, 1000));
        rig.send(rig.a, topic, 2, List.of("quiet"));
        Rig.App app = rig.start(".topics=~in", mode);
        rig.awaitCommitted(topic, 0, 1000);
        rig.awaitCommitted(topic, 2, 1);
        if (!running) {
            app.close();
        }

        rig.delete(rig.b, topic);
        rig.send(rig.a, topic, 0, numbers(1000, 1010));
        app = running ? app : rig.start(".topics=~in", mode);

        List<String> whole = values(rig.read(rig.a, topic));
        await().until(() -> values(rig.read(rig.b, topic)), found -> found.size() >= 1011 && found.containsAll(whole));
        awaitGreen(app);
        List<String> copies = values(rig.read(rig.b, topic));
        // Copies that were on their way may land in the new topic before the route knows of it.
        assertThat(
                        running && !mode.endsWith("exactly-once")
                                ? copies.subList(copies.size() - 1011, copies.size())
                                : copies)
                .isEqualTo(whole);
        assertThat(app.status().counts().missing()).isZero();
        assertThat(rig.partitions(rig.b, topic)).isEqualTo(3);
        assertThat(rig.setting(rig.b, topic, "cleanup.policy")).isEqualTo("compact");
    }

    @Test
    void syncedGroupGetsItsPlaceInTheNewTarget() {
        String topic = rig.topic(rig.a, "in", 1);
        String group = rig.name("reader");
        rig.send(rig.a, topic, 0, numbers(0, 100));
        rig.commit(rig.a, group, topic, 0, 60);
        Rig.App app = rig.start(".topics=~in", ".sync-groups=~reader");
        await().until(() -> rig.committed(rig.b, group, topic, 0) == 60);
        app.close();

        rig.delete(rig.b, topic);
        await().until(() -> rig.committed(rig.b, group, topic, 0) == -1);
        rig.start(".topics=~in", ".sync-groups=~reader");

        await().until(() -> rig.committed(rig.b, group, topic, 0) == 60);
        assertThat(values(rig.read(rig.b, topic))).startsWith("0");
    }

    @Test
    void whatTheStartLeftBehindStaysBehind() {
        String topic = rig.topic(rig.a, "in", 1);
        rig.send(rig.a, topic, "old");
        Rig.App app = rig.start(".topics=~in", ".start=latest");
        rig.awaitCommitted(topic, 0, 1);
        rig.send(rig.a, topic, "new");
        rig.awaitCommitted(topic, 0, 2);
        app.close();

        rig.delete(rig.b, topic);

        awaitGreen(rig.start(".topics=~in", ".start=latest"));
        assertThat(values(rig.read(rig.b, topic))).containsExactly("new");
    }

    @Test
    void onlyTheDeletedOneOfSeveralTargetsIsFilledAgain() {
        String topic = rig.topic(rig.a, "in", 1);
        String[] settings = {".topics=~in", ".rules[0]=input.body(a*) -> topic://~a", ".rules[1]=default -> topic://~b"
        };
        rig.send(rig.a, topic, "a1", "b1", "a2", "b2");
        Rig.App app = rig.start(settings);
        rig.awaitCommitted(topic, 0, 4);
        app.close();

        rig.delete(rig.b, rig.name("a"));
        rig.send(rig.a, topic, "b3", "a3");
        app = rig.start(settings);

        rig.awaitRecords(rig.b, rig.name("a"), 3);
        awaitGreen(app);
        assertThat(values(rig.read(rig.b, rig.name("a")))).containsExactly("a1", "a2", "a3");
        assertThat(values(rig.read(rig.b, rig.name("b")))).containsExactly("b1", "b2", "b3");
    }

    @Test
    void targetsThatComeBackOneAfterTheOtherAreEachFilledOnce() {
        String topic = rig.topic(rig.a, "in", 1);
        Function<String, Rig.App> start = blocking -> rig.start(
                ".topics=~in",
                ".delivery=exactly-once",
                ".rules[0]=input.body(" + blocking + ") -> fail",
                ".rules[1]=input.body(a*) -> topic://~a",
                ".rules[2]=default -> topic://~b");
        List<String> forA = numbers(0, 300).stream().map(number -> "a" + number).toList();
        rig.send(rig.a, topic, "b0");
        rig.send(rig.a, topic, 0, forA);
        Rig.App app = start.apply("none");
        rig.awaitCommitted(topic, 0, 301);
        app.close();
        rig.recreate(rig.b, rig.name("a"));
        app = start.apply("a150");
        await().until(() -> rig.committed(rig.a, rig.group(), topic, 0) == 151);
        app.close();
        assertThat(rig.read(rig.b, rig.name("a"))).hasSize(150);

        rig.recreate(rig.b, rig.name("b"));
        app = start.apply("none");

        assertThat(rig.awaitValues(rig.b, rig.name("b"), 1)).containsExactly("b0");
        awaitGreen(app);
        assertThat(values(rig.read(rig.b, rig.name("a")))).isEqualTo(forA);
    }

    @Test
    void recordThatFailsAgainInARefillIsReplayedOnce() {
        String topic = rig.topic(rig.a, "in", 1);
        String[] settings = {
            ".topics=~in", ".dlq-topic=~dlq", ".rules[0]=input.body(bad*) -> fail", ".rules[1]=default -> topic://~in"
        };
        rig.send(rig.a, topic, "bad", "bad", "good");
        Rig.App app = rig.start(settings);
        rig.awaitCommitted(topic, 0, 3);
        app.close();
        rig.recreate(rig.b, topic);
        app = rig.start(settings);
        rig.awaitRecords(rig.a, rig.name("dlq"), 4);
        awaitGreen(app);
        app.close();

        Rig.get(rig.start(".topics=~in", ".dlq-topic=~dlq").bridges().replay("r"));

        assertThat(values(rig.read(rig.b, topic))).containsExactly("good", "bad", "bad");
    }

    @ParameterizedTest
    @ValueSource(strings = {".handler=check", ".on-gap=block"})
    void routeThatMayNotCopyAgainBlocksUntilSomeoneChooses(String setting) {
        String topic = rig.topic(rig.a, "in", 1);
        List<Class<?>> beans = List.of(FailureTests.Picky.class);
        rig.send(rig.a, topic, "good1", "good2");
        Rig.App app = rig.start(beans, ".topics=~in", setting);
        rig.awaitCommitted(topic, 0, 2);
        app.close();
        rig.delete(rig.b, topic);
        rig.send(rig.a, topic, "good3");

        for (int start = 0; start < 2; start++) {
            app = rig.start(beans, ".topics=~in", setting);
            assertThat(app.awaitState(RouteStatus.State.BLOCKED).problems())
                    .singleElement()
                    .asString()
                    .contains(topic + " was deleted", "--to-earliest", "--to-current");
            assertThat(status(app).problems()).singleElement().asString().contains("was deleted");
            app.close();
        }
        assertThat(rig.read(rig.b, topic)).isEmpty();

        boolean accepts = setting.equals(".on-gap=block");
        if (!accepts) {
            rig.commit(rig.a, rig.group(), topic, 0, 0);
        }
        awaitGreen(rig.start(beans, ".topics=~in", accepts ? ".on-gap=continue" : setting));
        assertThat(values(rig.read(rig.b, topic)))
                .isEqualTo(accepts ? List.of("good3") : List.of("good1", "good2", "good3"));
    }

    @ParameterizedTest
    @CsvSource({".copy=records,true", ".copy=records,false", ".delivery=exactly-once,false", ".copy=batches,false"})
    void whatIsGoneForGoodIsRedUntilItIsAccepted(String mode, boolean wasCopied) {
        String topic = rig.topic(rig.a, "in", 1);
        rig.send(rig.a, topic, 0, numbers(0, 100));
        Rig.App app = rig.start(".topics=~in", mode);
        rig.awaitCommitted(topic, 0, 100);
        app.close();
        rig.send(rig.a, topic, 0, numbers(100, 200));
        rig.deleteRecords(rig.a, topic, wasCopied ? 50 : 150);
        if (wasCopied) {
            rig.delete(rig.b, topic);
        }

        for (int start = 0; start < 2; start++) {
            app = rig.start(".topics=~in", mode);
            rig.awaitCommitted(topic, 0, 200);
            app.awaitState(RouteStatus.State.RUNNING);
            assertThat(status(app).problems())
                    .singleElement()
                    .asString()
                    .contains(
                            wasCopied ? "0 and 49" : "100 and 149",
                            "--topic " + topic + ":0 --reset-offsets --to-current");
            app.close();
        }
        assertThat(values(rig.read(rig.b, topic))).hasSize(150).endsWith("199");

        rig.commit(rig.a, rig.group(), topic, 0, 200);
        awaitGreen(rig.start(".topics=~in", mode));
    }

    @ParameterizedTest
    @ValueSource(strings = {"at-least-once", "exactly-once"})
    void renamedTargetBlocksUntilSomeoneChooses(String delivery) {
        String topic = rig.topic(rig.a, "in", 1);
        Function<String, Rig.App> start =
                target -> rig.start(".topics=~in", ".delivery=" + delivery, ".target-topic=~" + target);
        rig.send(rig.a, topic, 0, numbers(0, 100));
        Rig.App app = start.apply("in");
        rig.awaitCommitted(topic, 0, 100);
        app.close();
        rig.send(rig.a, topic, 0, numbers(100, 110));

        for (int round = 0; round < 2; round++) {
            app = start.apply("out");
            assertThat(app.awaitState(RouteStatus.State.BLOCKED).problems())
                    .singleElement()
                    .asString()
                    .contains("target-topic", "--to-earliest", "--to-current");
            assertThat(status(app).problems()).singleElement().asString().contains("lacks the records");
            app.close();
        }
        app = start.apply("in");
        awaitGreen(app);
        app.close();
        rig.commit(rig.a, rig.group(), topic, 0, 0);
        awaitGreen(start.apply("out"));

        assertThat(values(rig.read(rig.b, topic))).isEqualTo(numbers(0, 110));
        assertThat(values(rig.read(rig.b, rig.name("out")))).isEqualTo(numbers(0, 110));
    }

    /** One power loss serves them all. Each source has a marker among its last offsets, so no sum gives the lost ones. */
    @Test
    @ResourceLock(Troubled.LOCK)
    void truncatedTargetGetsItsLostCopiesAgain() throws IOException {
        Rig own = toTroubled;
        Map<String, String> settings = Map.of(
                "running",
                ".copy=records",
                "stopped",
                ".copy=records",
                "eos-running",
                ".delivery=exactly-once",
                "eos-stopped",
                ".delivery=exactly-once",
                "batches-running",
                ".copy=batches",
                "held",
                ".on-gap=block",
                "crowded",
                ".copy=records",
                "replayed",
                ".dlq-topic=~dlq",
                "blind",
                ".loop-prevention=false",
                "accepting",
                ".on-gap=continue");
        Function<String, Rig.App> start = name -> own.start(".topics=~" + name, ".group=~" + name, settings.get(name));
        Map<String, Rig.App> apps = new HashMap<>();
        for (String name : settings.keySet()) {
            own.topic(own.a, name, 1);
            own.send(own.a, own.name(name), 0, numbers(0, 90));
            apps.put(name, start.apply(name));
        }
        Producer<byte[], byte[]> producer = own.producer(own.a, Map.of("transactional.id", own.name("writer")));
        producer.initTransactions();
        Map<String, Long> cuts = new HashMap<>();
        for (String name : settings.keySet()) {
            await().until(() -> own.committed(own.a, own.name(name), own.name(name), 0) == 90);
            own.awaitRecords(own.b, own.name(name), 90);
            if (name.equals("crowded")) {
                own.send(own.b, own.name(name), 0, numbers(0, 103_000));
            }
            TopicPartition copy = new TopicPartition(own.name(name), 0);
            cuts.put(
                    copy.topic(),
                    new AdminCalls(own.b.admin()).ends(List.of(copy)).get(copy).offset());
            if (name.equals("replayed")) {
                ProducerRecord<byte[], byte[]> letter = Rig.record(own.topic(own.a, "dlq", 1), 0, "k", "5");
                Map.of("route", "r", "origin.topic", copy.topic(), "origin.partition", "0", "origin.offset", "5")
                        .forEach((key, value) -> letter.headers().add("dlq." + key, Rig.bytes(value)));
                own.send(own.a, List.of(letter));
                assertThat(Rig.get(apps.get(name).bridges().replay("r"))).isEqualTo(1);
            }
            producer.beginTransaction();
            numbers(90, 100).forEach(value -> producer.send(Rig.record(own.name(name), 0, "k", value)));
            producer.commitTransaction();
        }
        settings.keySet()
                .forEach(name -> await().until(() -> own.committed(own.a, own.name(name), own.name(name), 0) == 101));
        apps.keySet().stream()
                .filter(name -> name.endsWith("stopped"))
                .forEach(name -> apps.get(name).close());

        troubled.losePowerAndTruncate(cuts);
        apps.keySet().stream()
                .filter(name -> name.endsWith("stopped"))
                .forEach(name -> own.send(own.a, own.name(name), 0, numbers(100, 200)));
        apps.replaceAll((name, app) -> name.endsWith("stopped") ? start.apply(name) : app);

        apps.forEach((name, app) -> {
            RouteStatus status = app.awaitStatus(
                    found -> found.notices().stream().anyMatch(notice -> notice.contains("was truncated")));
            if (List.of("held", "blind", "crowded").contains(name)) {
                app.awaitState(RouteStatus.State.BLOCKED);
                app.close();
                assertThat(start.apply(name)
                                .awaitState(RouteStatus.State.BLOCKED)
                                .problems()
                                .get(0))
                        .contains("was truncated", "--topic " + own.name(name) + ":0 ", "on-gap: continue");
                return;
            }
            if (name.equals("replayed")) {
                assertThat(own.awaitValues(own.b, own.name(name), 100)).isEqualTo(numbers(0, 100));
                await().untilAsserted(() -> assertThat(status(app).problems())
                        .singleElement()
                        .asString()
                        .contains("0 and 89", "replayed dead letters"));
                return;
            }
            awaitGreen(app);
            assertThat(values(own.read(own.b, own.name(name))))
                    .as(name)
                    .isEqualTo(name.equals("accepting") ? numbers(0, 90) : values(own.read(own.a, own.name(name))));
            assertThat(status.counts().missing()).as(name).isEqualTo(name.equals("accepting") ? 10 : 0);
        });
    }

    /** Other tests' groups may make the whole answer incomplete, so it looks at what is said of the route. */
    private static void awaitGreen(Rig.App app) {
        app.awaitState(RouteStatus.State.RUNNING);
        await().untilAsserted(() -> {
            MoveStatus status = status(app);
            assertThat(status.problems()).isEmpty();
            assertThat(status.routes())
                    .singleElement()
                    .extracting(MoveStatus.Row::lag)
                    .isEqualTo(0L);
        });
    }
}
