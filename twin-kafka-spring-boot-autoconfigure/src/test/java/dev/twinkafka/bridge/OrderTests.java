package dev.twinkafka.bridge;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.twinkafka.test.LocalCluster;
import dev.twinkafka.test.TwinClusters;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.ProducerState;
import org.apache.kafka.clients.producer.Partitioner;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.Cluster;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A batch that must be retried is not overtaken, even where the broker has no sequence to check it by. */
class OrderTests {

    /** A broker forgets a producer a day after the timestamp of its last batch. */
    private static final int OLD_HOURS = 48;

    private static DamagingProxy proxy;

    private static LocalCluster target;

    @RegisterExtension
    final Rig rig = new Rig(TwinClusters.shared().primary(), target);

    @BeforeAll
    static void startTarget() throws IOException {
        proxy = new DamagingProxy();
        target = LocalCluster.builder()
                .advertisedPort(proxy.port())
                .property("producer.id.expiration.check.interval.ms", "100")
                .start();
        proxy.forwardTo(target.port());
    }

    @AfterAll
    static void stopTarget() throws IOException {
        target.close();
        proxy.close();
    }

    @ParameterizedTest(name = "records {0}, {1} and {2} hours old")
    @CsvSource({"48, 48, 48", "48, 0, 0", "0, 0, 48"})
    void retriedBatchIsNotOvertaken(int firstHours, int retriedHours, int laterHours) {
        String topic = startRoute();
        send(topic, "first", firstHours);
        rig.awaitCommitted(topic, 0, 1);
        if (firstHours == OLD_HOURS) {
            await().until(() -> knownProducers(topic).isEmpty());
        }

        retryOneBatch(topic, retriedHours, laterHours);

        assertThat(rig.awaitValues(target, topic, 3)).containsExactly("first", "retried", "later");
    }

    @Test
    void firstBatchForAPartitionThatTheUsersPartitionerChoseIsNotOvertaken() {
        rig.topic(target, "in", 2);
        String topic = startRoute(
                ".partitioning=key",
                "secondary.kafka.producer.properties.partitioner.class=" + FirstApart.class.getName());
        send(topic, "first", 0);
        rig.awaitCommitted(topic, 0, 1);

        retryOneBatch(topic, 0, 0);

        assertThat(rig.awaitRecords(target, topic, 3))
                .extracting(copy -> copy.partition() + " " + Rig.text(copy.value()))
                .containsExactly("0 first", "1 retried", "1 later");
    }

    @Test
    void recentRecordsAreSentWithoutWaitingAgainOnceTheOldOnesAreThrough() {
        String topic = startRoute();
        send(topic, "old", OLD_HOURS);
        rig.awaitCommitted(topic, 0, 1);

        await().until(() -> {
            Future<Boolean> followed = retryOneBatch(topic, 0, 0);
            List<String> written = Rig.values(rig.read(rig.a, topic));
            assertThat(rig.awaitValues(target, topic, written.size())).isEqualTo(written);
            return Rig.get(followed);
        });
    }

    /** Returns whether the later record was sent while the retried one was still in flight. */
    private Future<Boolean> retryOneBatch(String topic, int retriedHours, int laterHours) {
        DamagingProxy.Ambush ambush = proxy.damage("retried");
        send(topic, "retried", retriedHours);
        Rig.get(ambush.held());
        send(topic, "later", laterHours);
        return ambush.followed();
    }

    private String startRoute(String... settings) {
        String topic = rig.topic(rig.a, "in", 1);
        rig.start(Stream.concat(
                        Stream.of(".topics=~in", "secondary.kafka.producer.compression-type=none"), Stream.of(settings))
                .toArray(String[]::new));
        return topic;
    }

    private void send(String topic, String value, int hoursOld) {
        long timestamp = System.currentTimeMillis() - Duration.ofHours(hoursOld).toMillis();
        rig.send(rig.a, List.of(new ProducerRecord<>(topic, 0, timestamp, Rig.bytes("key"), Rig.bytes(value))));
    }

    private static List<ProducerState> knownProducers(String topic) {
        TopicPartition partition = new TopicPartition(topic, 0);
        return Rig.get(target.admin().describeProducers(List.of(partition)).partitionResult(partition))
                .activeProducers();
    }

    public static class FirstApart implements Partitioner {

        @Override
        public int partition(String topic, Object key, byte[] keyBytes, Object value, byte[] bytes, Cluster cluster) {
            return Rig.text(bytes).equals("first") ? 0 : 1;
        }

        @Override
        public void configure(Map<String, ?> settings) {}

        @Override
        public void close() {}
    }
}
