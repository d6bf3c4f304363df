package dev.twinkafka.runner;

import static org.awaitility.Awaitility.await;

import dev.twinkafka.test.TwinClusters;
import java.time.Duration;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.config.ConfigResource;

/** Topics whose targets refuse a large record, so that it blocks a route or becomes a dead letter. */
final class Night {

    static final String MARKUP = "<img src=x onerror=alert(1)>";

    private final TwinClusters clusters;

    Night(TwinClusters clusters) {
        this.clusters = clusters;
    }

    /** Records 0 and 1, a large one at offset 2, and then 3 and 4. */
    void topicWithALargeRecord(String topic) {
        clusters.primary().createTopic(topic, 2);
        clusters.secondary().createTopic(topic, 2, Map.of("max.message.bytes", "2000"));
        send(topic, "0", "1");
        sendLarge(topic);
        send(topic, "3", "4");
    }

    void sendLarge(String topic) {
        byte[] noise = new byte[6_000];
        new Random(1).nextBytes(noise);
        send(topic, MARKUP + "\u001b[2J" + Base64.getEncoder().encodeToString(noise));
    }

    void send(String topic, String... values) {
        Stream.of(values).forEach(value -> clusters.primary().send(new ProducerRecord<>(topic, 0, "key", value)));
    }

    void acceptLargeRecords(String topic) throws Exception {
        clusters.secondary()
                .admin()
                .incrementalAlterConfigs(Map.of(
                        new ConfigResource(ConfigResource.Type.TOPIC, topic),
                        List.of(new AlterConfigOp(
                                new ConfigEntry("max.message.bytes", "1000000"), AlterConfigOp.OpType.SET))))
                .all()
                .get();
    }

    /** The target's values, with "large" for a large one. */
    List<String> copies(String topic, int count) {
        return clusters.secondary().awaitValues(topic, count).stream()
                .map(value -> value.startsWith(MARKUP) ? "large" : value)
                .toList();
    }

    void awaitMembers(String group, int count) {
        await().atMost(Duration.ofMinutes(1))
                .ignoreExceptions()
                .until(
                        () -> clusters
                                        .primary()
                                        .admin()
                                        .describeConsumerGroups(List.of(group))
                                        .all()
                                        .get()
                                        .get(group)
                                        .members()
                                        .stream()
                                        .filter(member -> !member.assignment()
                                                .topicPartitions()
                                                .isEmpty())
                                        .count()
                                == count);
    }
}
