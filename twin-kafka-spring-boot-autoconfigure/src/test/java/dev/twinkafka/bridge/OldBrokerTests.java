package dev.twinkafka.bridge;

import static dev.twinkafka.bridge.Rig.numbers;
import static dev.twinkafka.bridge.Rig.values;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.twinkafka.internal.cluster.admin.AdminCalls;
import dev.twinkafka.internal.cluster.admin.GroupCalls;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.boot.SpringApplication;

/** Routes from and to Kafka 2.4, which has no topic ids. */
@Tag("slow")
@Execution(ExecutionMode.CONCURRENT)
class OldBrokerTests {

    private static OldBroker old;

    @RegisterExtension
    final Rig rig = new Rig();

    @BeforeAll
    static void startBroker() throws IOException {
        old = new OldBroker();
    }

    @AfterAll
    static void stopBroker() {
        old.close();
    }

    /** The slow route commits its old offset after it wakes, which hides that the group lost it with the topic. */
    @Test
    void sourceThatIsMadeAgainWhileTheProcessIsFrozenIsCopiedFromItsBeginning() throws Exception {
        Map<String, String> routes = Map.of(
                "records",
                "copy=records",
                "batches",
                "copy=batches",
                "once",
                "delivery=exactly-once",
                "slow",
                "commit-interval=3s");
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xmx300m",
                "-XX:TieredStopAtLevel=1",
                "-cp",
                System.getProperty("java.class.path"),
                Bridge.class.getName(),
                "--spring.main.web-application-type=none",
                "--spring.application.name=" + rig.name("app"),
                "--spring.kafka.bootstrap-servers=" + old.bootstrapServers(),
                "--spring.kafka.consumer.properties.session.timeout.ms=120000",
                "--secondary.kafka.bootstrap-servers=" + rig.b.bootstrapServers()));
        routes.forEach((id, setting) -> {
            old.createTopic(rig.name(id), 1);
            old.send(rig.name(id), 0, numbers(0, 90));
            command.add("--twin-kafka.routes." + id + ".topics=" + rig.name(id));
            command.add("--twin-kafka.routes." + id + "." + setting);
        });
        Process bridge = new ProcessBuilder(command)
                .redirectErrorStream(true)
                .redirectOutput(Path.of("target", "frozen-bridge.log").toFile())
                .start();
        rig.closeLater(() -> bridge.destroyForcibly().waitFor());
        routes.keySet().forEach(id -> rig.awaitRecords(rig.b, rig.name(id), 90));
        routes.keySet().forEach(id -> old.send(rig.name(id), 0, numbers(90, 100)));
        routes.keySet().forEach(id -> rig.awaitRecords(rig.b, rig.name(id), 100));

        signal(bridge, "STOP");
        routes.keySet().forEach(id -> recreate(rig.name(id), 150));
        signal(bridge, "CONT");

        // A fetch that comes before the next check is repeated after it.
        await().untilAsserted(() -> assertThat(routes.keySet())
                .allSatisfy(id -> assertThat(values(rig.read(rig.b, rig.name(id))))
                        .startsWith(numbers(0, 100).toArray(String[]::new))
                        .endsWith(numbers(1000, 1150).toArray(String[]::new))));
    }

    /** The application of the frozen process. */
    static final class Bridge {
        public static void main(String[] arguments) {
            SpringApplication.run(Rig.Lean.class, arguments);
        }
    }

    private static void signal(Process process, String name) throws Exception {
        assertThat(new ProcessBuilder("sh", "-c", "kill -" + name + " " + process.pid())
                        .start()
                        .waitFor())
                .isZero();
    }

    /** @param lateCommit whether a commit for the old topic arrives after it has gone */
    @ParameterizedTest
    @CsvSource({"at-least-once,true,100", "at-least-once,true,20", "exactly-once,true,150", "exactly-once,false,150"})
    void sourceThatIsMadeAgainWhileTheRouteIsStoppedIsCopiedFromItsBeginning(
            String delivery, boolean lateCommit, int refill) {
        String topic = rig.name("in");
        TopicPartition partition = new TopicPartition(topic, 0);
        old.createTopic(topic, 1);
        old.send(topic, 0, numbers(0, 100));
        String[] settings = {
            "spring.kafka.bootstrap-servers=" + old.bootstrapServers(), ".topics=~in", ".delivery=" + delivery
        };
        Rig.App app = rig.start(settings);
        OffsetAndMetadata committed =
                await().until(() -> committed(partition), offset -> offset != null && offset.offset() == 100);
        app.close();

        recreate(topic, refill);
        if (lateCommit) {
            Rig.get(old.admin()
                    .alterConsumerGroupOffsets(rig.group(), Map.of(partition, committed))
                    .all());
        }
        rig.start(settings);

        awaitBoth(topic, refill);
    }

    @Test
    void offsetsOfManyGroupsAreReadInTime() {
        TopicPartition partition = new TopicPartition(rig.name("in"), 0);
        old.createTopic(partition.topic(), 1);
        GroupCalls calls = new AdminCalls(old.admin()).groups();
        Map<String, Map<TopicPartition, OffsetAndMetadata>> offsets = IntStream.range(0, 40)
                .boxed()
                .collect(Collectors.toMap(
                        number -> rig.name("group" + number),
                        number -> Map.of(partition, new OffsetAndMetadata(number))));
        await().ignoreExceptions()
                .untilAsserted(() -> calls.commit(offsets).values().forEach(Rig::get));

        assertThat(calls.committed(offsets.keySet()).all()).isEqualTo(offsets);
    }

    @Test
    void deletedTargetIsFilledAgain() {
        String topic = rig.topic(rig.a, "in", 1);
        old.createTopic(topic, 1);
        rig.send(rig.a, topic, 0, numbers(0, 100));
        String[] settings = {"secondary.kafka.bootstrap-servers=" + old.bootstrapServers(), ".topics=~in"};
        Rig.App app = rig.start(settings);
        rig.awaitCommitted(topic, 0, 100);
        app.close();

        recreate(topic, 0);
        rig.send(rig.a, topic, 0, numbers(100, 110));
        rig.start(settings);

        await().untilAsserted(() -> assertThat(old.values(topic)).isEqualTo(numbers(0, 110)));
    }

    @Test
    void targetInAFormatWithoutHeadersBlocksUntilItIsRaised() {
        String topic = rig.topic(rig.a, "in", 1);
        old.createTopic(topic, 1, Map.of("message.format.version", "0.10.2"));
        rig.send(rig.a, topic, 0, numbers(0, 10));

        Rig.App app = rig.start("secondary.kafka.bootstrap-servers=" + old.bootstrapServers(), ".topics=~in");

        assertThat(app.awaitState(RouteStatus.State.BLOCKED).toString()).contains(topic, "message format 0.10.2");
        assertThat(new AdminCalls(old.admin()).alter(topic, Map.of("message.format.version", "2.4")))
                .isNull();
        await().untilAsserted(() -> assertThat(old.values(topic)).isEqualTo(numbers(0, 10)));
    }

    @ParameterizedTest
    @CsvSource({"records", "batches"})
    void sourceInAFormatWithoutHeadersIsCopied(String copy) {
        String topic = rig.name("in");
        old.createTopic(topic, 1, Map.of("message.format.version", "0.10.2"));
        Producer<byte[], byte[]> producer =
                rig.producer(rig.a, Map.of("bootstrap.servers", old.bootstrapServers(), "enable.idempotence", false));
        numbers(0, 10).forEach(number -> Rig.get(producer.send(Rig.record(topic, 0, "k", number))));

        rig.start(
                "spring.kafka.bootstrap-servers=" + old.bootstrapServers(),
                ".topics=~in",
                ".topic-settings=all",
                ".copy=" + copy);

        assertThat(rig.awaitValues(rig.b, topic, 10)).isEqualTo(numbers(0, 10));
    }

    private static void recreate(String topic, int records) {
        Rig.get(old.admin().deleteTopics(List.of(topic)).all());
        old.createTopic(topic, 1);
        old.send(topic, 0, numbers(1000, 1000 + records));
    }

    private void awaitBoth(String topic, int refill) {
        await().untilAsserted(() -> assertThat(values(rig.read(rig.b, topic)))
                .as(topic)
                .isEqualTo(Stream.concat(numbers(0, 100).stream(), numbers(1000, 1000 + refill).stream())
                        .toList()));
    }

    private OffsetAndMetadata committed(TopicPartition partition) {
        return Rig.get(old.admin().listConsumerGroupOffsets(rig.group()).partitionsToOffsetAndMetadata())
                .get(partition);
    }
}
