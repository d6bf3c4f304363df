package dev.twinkafka.bridge;

import static dev.twinkafka.bridge.Rig.numbers;
import static dev.twinkafka.bridge.Rig.values;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Execution(ExecutionMode.CONCURRENT)
class ReplayTests {

    private static final List<Class<?>> PICKY = List.of(FailureTests.Picky.class);

    @RegisterExtension
    final Rig rig = new Rig();

    @ParameterizedTest
    @ValueSource(
            strings = {
                ".delivery=at-least-once",
                ".delivery=exactly-once",
                ".loop-prevention=false",
                "secondary.kafka.consumer.enabled=false"
            })
    void letterIsHeldBackOnACompactedTargetIfItsKeyHasALaterRecord(String setting) {
        String topic = rig.topic(rig.a, "in", 1, "cleanup.policy=compact");
        rig.send(
                rig.a,
                List.of(
                        Rig.record(topic, 0, "k1", "badOLD"),
                        Rig.record(topic, 0, "k2", "badX"),
                        Rig.record(topic, 0, "k3", "badLAST"),
                        Rig.record(topic, 0, "k1", "NEW"),
                        Rig.record(topic, 0, "k2", null)));
        Rig.App app = start(setting);
        rig.awaitCommitted(topic, 0, 5);
        picky(app).forgiven.addAll(List.of("badOLD", "badX", "badLAST"));

        assertThat(Rig.get(app.bridges().replay("r"))).isEqualTo(3);

        assertThat(values(rig.read(rig.b, topic))).containsExactly("NEW", null, "badLAST");
        assertThat(app.status().toString()).contains("heldBack=2");
    }

    @Test
    void letterFromBeforeItsSourceWasRecreatedIsComparedByTime() {
        String topic = rig.topic(rig.a, "in", 1, "cleanup.policy=compact");
        rig.send(rig.a, topic, 0, numbers(0, 5));
        rig.send(rig.a, List.of(Rig.record(topic, 0, "k", "badOLD")));
        Rig.App app = start();
        rig.awaitCommitted(topic, 0, 6);
        rig.recreate(rig.a, topic);
        rig.send(rig.a, List.of(Rig.record(topic, 0, "k", "NEW")));
        rig.awaitRecords(rig.b, topic, 6);
        picky(app).forgiven.add("badOLD");

        Rig.get(app.bridges().replay("r"));

        assertThat(values(rig.read(rig.b, topic))).endsWith("4", "NEW");
    }

    /** A route that cannot tell from its target which of the two came last writes the later record again. */
    @Test
    void replayThatIsStoppedStillPutsLaterRecordsLast() {
        String topic = rig.topic(rig.a, "in", 1, "cleanup.policy=compact");
        rig.send(rig.a, List.of(Rig.record(topic, 0, "k", "badOLD"), Rig.record(topic, 0, "other", "badSTUCK")));
        Rig.App app = start(".loop-prevention=false");
        rig.awaitCommitted(topic, 0, 2);
        picky(app).forgiven.add("badOLD");
        picky(app).before = value -> {
            if (value.equals("badSTUCK")) {
                // No fault of the record, so the replay waits at it.
                throw new NoClassDefFoundError();
            }
        };
        CompletableFuture<Long> replay = app.bridges().replay("r");
        rig.awaitRecords(rig.b, topic, 1);
        rig.send(rig.a, List.of(Rig.record(topic, 0, "k", "NEW")));
        rig.awaitCommitted(topic, 0, 3);

        app.close();

        assertThat(replay).isCompletedExceptionally();
        assertThat(values(rig.read(rig.b, topic))).containsExactly("badOLD", "NEW", "NEW");
    }

    @Test
    void otherTargetsGetEveryLetter() {
        String topic = rig.topic(rig.a, "in", 1);
        rig.send(rig.a, List.of(Rig.record(topic, 0, "k", "badOLD"), Rig.record(topic, 0, "k", "NEW")));
        Rig.App app = start(".delivery=at-least-once");
        rig.awaitCommitted(topic, 0, 2);
        picky(app).forgiven.add("badOLD");

        Rig.get(app.bridges().replay("r"));

        assertThat(values(rig.read(rig.b, topic))).containsExactly("NEW", "badOLD");
    }

    /** A poll gives two letters, so the rest are known only from reading ahead. The last is older than those before it. */
    @ParameterizedTest
    @ValueSource(strings = {".loop-prevention=true", ".loop-prevention=false"})
    void lettersBeyondThoseInMemoryAreHeldBackInAnyOrder(String setting) {
        String topic = rig.topic(rig.a, "in", 1, "cleanup.policy=compact");
        rig.send(rig.a, List.of(Rig.record(topic, 0, "k", "badOLD"), Rig.record(topic, 0, "k", "NEW")));
        rig.send(
                rig.a,
                numbers(0, 6).stream()
                        .map(key -> Rig.record(topic, 0, key, "bad"))
                        .toList());
        rig.send(rig.a, List.of(Rig.record(topic, 0, "5", "LATER")));
        Rig.App app = start(setting, ".group=~g", "spring.kafka.consumer.max-poll-records=2");
        List<ConsumerRecord<byte[], byte[]>> letters = rig.awaitRecords(rig.a, rig.name("dlq"), 7);
        rig.awaitRecords(rig.b, topic, 2);
        rig.commit(rig.a, rig.name("g.replay"), rig.name("dlq"), 0, 1);
        ConsumerRecord<byte[], byte[]> oldest = letters.get(0);
        rig.send(
                rig.a,
                List.of(new ProducerRecord<>(oldest.topic(), 0, oldest.key(), oldest.value(), oldest.headers())));
        picky(app).forgiven.addAll(List.of("badOLD", "bad"));

        assertThat(Rig.get(app.bridges().replay("r"))).isEqualTo(7);

        assertThat(values(rig.read(rig.b, topic))).containsExactly("NEW", "LATER", "bad", "bad", "bad", "bad", "bad");
    }

    @ParameterizedTest
    @ValueSource(strings = {".loop-prevention=true", ".loop-prevention=false"})
    void liveRecordsThatRaceWithAReplayStayLast(String setting) {
        String topic = rig.topic(rig.a, "in", 1, "cleanup.policy=compact");
        List<String> keys = numbers(0, 300);
        rig.send(
                rig.a,
                keys.stream().map(key -> Rig.record(topic, 0, key, "bad")).toList());
        Rig.App app = start(setting);
        rig.awaitCommitted(topic, 0, 300);
        picky(app).forgiven.add("bad");
        // The replay looks at the target once for all these letters, and is then held up until the live records are in.
        CompletableFuture<Void> live = new CompletableFuture<>();
        AtomicInteger calls = new AtomicInteger();
        picky(app).before = value -> {
            if (value.equals("bad") && calls.incrementAndGet() == 100) {
                live.join();
            }
        };

        CompletableFuture<Long> replay = app.bridges().replay("r");
        rig.awaitRecords(rig.b, topic, 99);
        rig.send(
                rig.a,
                keys.stream().map(key -> Rig.record(topic, 0, key, "NEW")).toList());
        rig.awaitCommitted(topic, 0, 600);
        live.complete(null);
        Rig.get(replay);

        Map<String, String> last = new HashMap<>();
        rig.read(rig.b, topic).forEach(record -> last.put(Rig.text(record.key()), Rig.text(record.value())));
        assertThat(last.values()).hasSize(300).containsOnly("NEW");
    }

    @Test
    void routesThatShareAGroupAndADeadLetterTopicEachReplayTheirOwn() {
        String one = rig.topic(rig.a, "in", 1);
        String two = rig.topic(rig.a, "two", 1);
        rig.send(rig.a, one, "badEarlier");
        Rig.App app = start(
                ".group=~shared",
                "twin-kafka.routes.other.topics=~two",
                "twin-kafka.routes.other.group=~shared",
                "twin-kafka.routes.other.handler=check",
                "twin-kafka.routes.other.dlq-topic=~dlq",
                "twin-kafka.routes.other.max-retries=0");
        rig.awaitRecords(rig.a, rig.name("dlq"), 1);
        // As a replay of the first release leaves it, naming no route.
        rig.commit(rig.a, rig.name("shared.replay"), rig.name("dlq"), 0, 1);
        rig.send(rig.a, one, "bad1");
        rig.send(rig.a, two, "bad2");
        rig.awaitRecords(rig.a, rig.name("dlq"), 3);
        picky(app).forgiven.addAll(List.of("badEarlier", "bad1", "bad2"));

        assertThat(Stream.of("r", "other", "r", "other")
                        .map(id -> Rig.get(app.bridges().replay(id))))
                .containsExactly(1L, 1L, 0L, 0L);

        assertThat(values(rig.read(rig.b, one))).containsExactly("bad1");
        assertThat(values(rig.read(rig.b, two))).containsExactly("bad2");
    }

    private Rig.App start(String... settings) {
        return rig.start(
                PICKY,
                Stream.concat(
                                Stream.of(".topics=~in", ".handler=check", ".dlq-topic=~dlq", ".max-retries=0"),
                                Stream.of(settings))
                        .toArray(String[]::new));
    }

    private static FailureTests.Picky picky(Rig.App app) {
        return app.context().getBean(FailureTests.Picky.class);
    }
}
