package dev.twinkafka.bridge;

import static dev.twinkafka.bridge.Rig.bytes;
import static dev.twinkafka.bridge.Rig.headers;
import static dev.twinkafka.bridge.Rig.numbers;
import static dev.twinkafka.bridge.Rig.values;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.header.Header;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.context.annotation.Bean;

@Execution(ExecutionMode.CONCURRENT)
class FailureTests {

    @RegisterExtension
    final Rig rig = new Rig();

    /** Fails values that begin with "bad" until told otherwise, and hangs on "hang". */
    static class Picky {

        final List<String> seen = new CopyOnWriteArrayList<>();

        final Set<String> forgiven = ConcurrentHashMap.newKeySet();

        volatile java.util.function.Consumer<String> before = value -> {};

        @Bean
        Function<String, String> check() {
            return value -> {
                before.accept(value);
                seen.add(value);
                if (value.equals("hang")) {
                    new CompletableFuture<Void>()
                            .completeOnTimeout(null, 1, TimeUnit.MINUTES)
                            .join();
                }
                if (value.startsWith("bad") && !forgiven.contains(value)) {
                    throw new IllegalStateException("will not take\n" + value + "!".repeat(5000));
                }
                return value;
            };
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"at-least-once", "exactly-once"})
    void failedRecordIsRetriedThenDeadLetteredOnItsOwnCluster(String delivery) {
        String topic = rig.topic(rig.a, "in", 6);
        rig.topic(rig.a, "dlq", 1);
        rig.send(
                rig.a,
                List.of(
                        Rig.record(topic, 5, "k", "before"),
                        Rig.record(topic, 5, "k", "bad", "own", "header"),
                        Rig.record(topic, 5, "k", "after")));

        Rig.App app = rig.start(
                List.of(Picky.class),
                ".topics=~in",
                ".handler=check",
                ".dlq-topic=~dlq",
                "kafka.flow.max.retries=2",
                ".delivery=" + delivery);

        rig.awaitCommitted(topic, 5, 3);
        assertThat(app.context().getBean(Picky.class).seen).containsExactly("before", "bad", "bad", "bad", "after");
        assertThat(values(rig.read(rig.b, topic))).containsExactly("before", "after");
        assertThat(rig.read(rig.a, rig.name("dlq"))).singleElement().satisfies(letter -> {
            assertThat(letter.key()).isEqualTo(bytes("k"));
            assertThat(letter.value()).isEqualTo(bytes("bad"));
            assertThat(letter.timestamp())
                    .isEqualTo(rig.read(rig.a, topic).get(1).timestamp());
            assertThat(Stream.of("own", "dlq.origin.topic", "dlq.origin.partition", "dlq.origin.offset", "dlq.route")
                            .flatMap(name -> headers(letter, name).stream()))
                    .containsExactly("header", topic, "5", "1", "r");
            assertThat(headers(letter, "dlq.error").get(0))
                    .contains("will not take\\u000abad")
                    .hasSize(1000);
        });
        assertThat(app.status().counts().deadLettered()).isEqualTo(1);
    }

    @Test
    void withNoDeadLetterTopicOnlyThatPartitionBlocksUntilTheRecordPasses() {
        String topic = rig.topic(rig.a, "in", 2);
        rig.send(rig.a, topic, "first", "bad", "behind");
        Rig.App app = rig.start(List.of(Picky.class), ".topics=~in", ".handler=check");

        assertThat(app.awaitState(RouteStatus.State.BLOCKED).problems())
                .singleElement()
                .asString()
                .contains(topic + "-0@1", "dlq-topic");
        rig.send(rig.a, topic, 1, List.of("other"));
        rig.send(rig.a, topic, "later");
        rig.awaitCommitted(topic, 1, 1);
        app.awaitStatus(status -> status.lag() == 3);
        assertThat(rig.committed(rig.a, rig.group(), topic, 0)).isEqualTo(1);
        Picky handler = app.context().getBean(Picky.class);
        assertThat(handler.seen).doesNotContain("behind");

        handler.forgiven.add("bad");
        assertThat(rig.awaitValues(rig.b, topic, 5)).containsExactly("first", "bad", "behind", "later", "other");
        app.awaitState(RouteStatus.State.RUNNING);
    }

    @Test
    void skipIsCountedAndAHungHandlerHoldsUpNoOtherPartition() {
        String topic = rig.topic(rig.a, "in", 2);
        rig.send(rig.a, topic, "hang", "bad", "next");
        rig.send(rig.a, topic, 1, List.of("other"));

        Rig.App app = rig.start(
                List.of(Picky.class), ".topics=~in", ".handler=check", ".on-failure=skip", ".ttl=3s", ".max-retries=0");

        rig.awaitCommitted(topic, 0, 3);
        assertThat(values(rig.read(rig.b, topic))).containsExactly("next", "other");
        assertThat(app.context().getBean(Picky.class).seen).containsSubsequence("other", "bad");
        assertThat(app.status().counts().skipped()).isEqualTo(2);
    }

    @ParameterizedTest
    @ValueSource(strings = {"at-least-once", "exactly-once"})
    void recordsThatTheTargetRefusesGoAloneAndTheirNeighboursArriveOnce(String delivery) {
        String topic =
                rig.topic(rig.a, "in", 1, "max.message.bytes=3000000", "message.timestamp.after.max.ms=86400000");
        rig.topic(rig.b, "in", 1, "cleanup.policy=compact");
        long ahead = System.currentTimeMillis() + Duration.ofHours(2).toMillis();
        rig.send(rig.a, topic, 0, numbers(0, 100));
        rig.send(
                rig.a,
                List.of(
                        new ProducerRecord<>(topic, 0, bytes("large"), noise(2_000_000)),
                        new ProducerRecord<>(topic, 0, bytes("edge"), noise(1_048_480)),
                        new ProducerRecord<>(topic, 0, ahead, bytes("ahead"), bytes("x")),
                        Rig.record(topic, 0, null, "keyless")));
        rig.send(rig.a, topic, 0, numbers(100, 200));

        Rig.App app = rig.start(".topics=~in", ".dlq-topic=~dlq", ".delivery=" + delivery);

        rig.awaitCommitted(topic, 0, 204);
        assertThat(values(rig.read(rig.b, topic))).isEqualTo(numbers(0, 200));
        List<ConsumerRecord<byte[], byte[]>> letters = rig.read(rig.a, rig.name("dlq"));
        assertThat(letters)
                .extracting(letter -> Rig.text(letter.key()))
                .containsExactly("large", "edge", "ahead", null);
        assertThat(letters.get(0).value()).isEqualTo(noise(2_000_000));
        assertThat(headers(letters.get(0), "dlq.error").get(0)).contains("max.message.bytes", "1048588");
        assertThat(headers(letters.get(2), "dlq.error").get(0)).contains("InvalidTimestamp");
        assertThat(app.status().counts().errors()).as("none was retried").isEqualTo(4);
    }

    @ParameterizedTest
    @ValueSource(strings = {"at-least-once", "exactly-once"})
    void unforeseenRefusalInABatchIsNotOvertaken(String delivery) {
        String topic = rig.topic(rig.a, "in", 1);
        rig.send(rig.a, topic, "0");
        Rig.App app = rig.start(".topics=~in", ".delivery=" + delivery, "secondary.kafka.producer.batch-size=2KB");
        rig.awaitCommitted(topic, 0, 1);
        app.bridges().pause("r");
        // The route reads a target's settings only now and then, so it does not know of this yet.
        rig.configure(rig.b, topic, "message.timestamp.before.max.ms", "600000");
        rig.send(rig.a, topic, 0, numbers(1, 1000));
        rig.send(
                rig.a,
                List.of(new ProducerRecord<>(
                        topic, 0, System.currentTimeMillis() - 3_600_000, bytes("k"), bytes("1000"))));
        rig.send(rig.a, topic, 0, numbers(1001, 3000));

        app.bridges().resume("r");

        app.awaitState(RouteStatus.State.BLOCKED);
        rig.awaitCommitted(topic, 0, 1000);
        assertThat(values(rig.read(rig.b, topic))).isEqualTo(numbers(0, 1000));
        rig.configure(rig.b, topic, "message.timestamp.before.max.ms", "86400000");
        rig.awaitCommitted(topic, 0, 3000);
        assertThat(values(rig.read(rig.b, topic))).isEqualTo(numbers(0, 3000));
    }

    @Test
    void handlerThatKeepsItsThreadsBlocksOnlyItsOwnPartition() {
        String topic = rig.topic(rig.a, "in", 2);
        rig.send(rig.a, topic, 0, Collections.nCopies(100, "hang"));

        Rig.App app = rig.start(
                List.of(Picky.class),
                ".topics=~in",
                ".handler=check",
                ".on-failure=skip",
                ".ttl=100ms",
                ".max-retries=0");

        assertThat(app.awaitState(RouteStatus.State.BLOCKED).problems().get(0)).contains("ignore their interrupt");
        rig.send(rig.a, topic, 1, List.of("other"));
        assertThat(rig.awaitValues(rig.b, topic, 1)).containsExactly("other");
    }

    static class Inflating {

        final AtomicInteger calls = new AtomicInteger();

        @Bean
        Function<byte[], byte[]> inflate() {
            return value -> {
                calls.incrementAndGet();
                return new byte[100_000];
            };
        }
    }

    @Test
    void largeResultsDoNotPileUpBehindATargetThatIsMissing() {
        String topic = rig.topic(rig.a, "in", 1);
        rig.send(rig.a, topic, 0, numbers(0, 300));

        Rig.App app = rig.start(List.of(Inflating.class), ".topics=~in", ".handler=inflate", ".create-topics=false");

        app.awaitStatus(status -> status.state() == RouteStatus.State.BLOCKED && status.lag() == 300);
        assertThat(app.context().getBean(Inflating.class).calls).hasValueBetween(1, 25);
        rig.topic(rig.b, "in", 1);
        rig.awaitCommitted(topic, 0, 300);
        assertThat(app.status().counts().copied()).isEqualTo(300);
    }

    @Test
    void deadLetterThatCannotBeWrittenBlocksAndIsNotCommitted() {
        String topic = rig.topic(rig.a, "in", 1);
        String deadLetters = rig.topic(rig.a, "dlq", 1, "max.message.bytes=100");
        rig.send(rig.a, topic, "bad", "behind");

        Rig.App app = rig.start(
                List.of(Picky.class),
                ".topics=~in",
                ".handler=check",
                ".dlq-topic=~dlq",
                ".on-failure=skip",
                ".max-retries=0");

        assertThat(app.awaitState(RouteStatus.State.BLOCKED).problems().get(0))
                .contains("Writing it to " + deadLetters + " failed");
        assertThat(rig.committed(rig.a, rig.group(), topic, 0)).isZero();
        assertThat(rig.read(rig.b, topic)).isEmpty();
        rig.configure(rig.a, deadLetters, "max.message.bytes", "100000");
        assertThat(rig.awaitValues(rig.b, topic, 1)).containsExactly("behind");
        assertThat(values(rig.read(rig.a, deadLetters))).containsExactly("bad");
    }

    @Test
    void replayRemembersHowFarItGotAndEndsThoughRecordsFailAgain() {
        String topic = rig.topic(rig.a, "in", 2);
        rig.send(rig.a, List.of(Rig.record(topic, 1, "k", "bad1", "own", "header"), Rig.record(topic, 1, "k", "bad2")));
        Rig.App app =
                rig.start(List.of(Picky.class), ".topics=~in", ".handler=check", ".dlq-topic=~dlq", ".max-retries=0");
        rig.awaitCommitted(topic, 1, 2);
        rig.send(rig.a, List.of(Rig.record(rig.name("dlq"), 0, "k", "another route's", "dlq.route", "other")));
        Picky handler = app.context().getBean(Picky.class);

        handler.forgiven.add("bad1");
        assertThat(Rig.get(app.bridges().replay("r"))).isEqualTo(2);
        assertThat(rig.read(rig.b, topic)).singleElement().satisfies(copy -> {
            assertThat(copy.partition()).isEqualTo(1);
            assertThat(copy.timestamp()).isEqualTo(rig.read(rig.a, topic).get(0).timestamp());
            assertThat(copy.headers()).extracting(Header::key).containsExactly("own", "twin.provenance");
        });
        assertThat(headers(rig.read(rig.a, rig.name("dlq")).get(3), "dlq.origin.offset"))
                .containsExactly("1");

        handler.forgiven.add("bad2");
        assertThat(Rig.get(app.bridges().replay("r"))).isEqualTo(1);
        assertThat(Rig.get(app.bridges().replay("r"))).isZero();
        assertThat(values(rig.read(rig.b, topic))).containsExactly("bad1", "bad2");
    }

    @ParameterizedTest
    @ValueSource(strings = {"continue", "block"})
    void recordsDeletedBeforeTheyWereCopiedAreCounted(String onGap) {
        String topic = rig.topic(rig.a, "in", 1);
        rig.send(rig.a, topic, 0, numbers(0, 600));
        rig.commit(rig.a, rig.group(), topic, 0, 100);
        rig.deleteRecords(rig.a, topic, 500);

        Rig.App app = rig.start(".topics=~in", ".on-gap=" + onGap);

        assertThat(app.awaitStatus(status -> !status.notices().isEmpty()).notices())
                .singleElement()
                .asString()
                .contains("400 records", "100 to 499");
        if (onGap.equals("block")) {
            app.awaitState(RouteStatus.State.BLOCKED);
            assertThat(rig.committed(rig.a, rig.group(), topic, 0)).isEqualTo(100);
            assertThat(rig.read(rig.b, topic)).isEmpty();
        } else {
            assertThat(rig.awaitValues(rig.b, topic, 100)).isEqualTo(numbers(500, 600));
        }
        assertThat(app.status().counts().missing()).isEqualTo(400);
    }

    private static byte[] noise(int length) {
        byte[] bytes = new byte[length];
        new Random(length).nextBytes(bytes);
        return bytes;
    }
}
