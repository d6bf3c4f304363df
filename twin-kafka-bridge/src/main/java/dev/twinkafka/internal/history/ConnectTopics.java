package dev.twinkafka.internal.history;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.twinkafka.internal.cluster.Cluster;
import dev.twinkafka.internal.cluster.admin.AdminCalls;
import dev.twinkafka.internal.cluster.admin.LogPosition;
import dev.twinkafka.internal.cluster.admin.TopicInfo;
import dev.twinkafka.internal.log.PartitionReader;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.errors.TopicAuthorizationException;

/** The topics of Kafka Connect's workers, which no connector's settings name. A word in the name and a key tell them. */
enum ConnectTopics {
    OFFSETS("offset", "\\[\"|\\{\"schema\":null,\"payload\":\\[\""),
    STATUS("status", "status-(connector|task|topic)-");

    private final String word;
    private final Pattern keyBegins;

    ConnectTopics(String word, String keyBegins) {
        this.word = word;
        this.keyBegins = Pattern.compile(keyBegins);
    }

    /** Those that the login may read. */
    List<String> on(Cluster cluster, PartitionReader.Limits limits) {
        AdminCalls admin = cluster.readingAdmin();
        List<String> named = admin.topicNames().stream()
                .filter(name -> name.toLowerCase(Locale.ROOT).contains(word) && !name.equals("__consumer_offsets"))
                .toList();
        try (PartitionReader reader = new PartitionReader(
                cluster, "twin-kafka-connect-topics-" + Uuid.randomUuid(), IsolationLevel.READ_UNCOMMITTED, limits)) {
            return admin.describe(named).found().values().stream()
                    .filter(topic -> fits(admin, reader, topic))
                    .map(TopicInfo::name)
                    .sorted()
                    .toList();
        }
    }

    private boolean fits(AdminCalls admin, PartitionReader reader, TopicInfo topic) {
        try {
            for (Map.Entry<TopicPartition, LogPosition> end :
                    admin.ends(topic.partitions(List.of())).found().entrySet()) {
                for (ConsumerRecord<byte[], byte[]> first :
                        reader.cursor(end.getKey(), 0, end.getValue().offset())) {
                    return first.key() != null
                            && keyBegins.matcher(new String(first.key(), UTF_8)).lookingAt();
                }
            }
            return false;
        } catch (TopicAuthorizationException notOursToRead) {
            return false;
        }
    }
}
