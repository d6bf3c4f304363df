package dev.twinkafka.internal.operations.move;

import dev.twinkafka.internal.cluster.Cluster;
import dev.twinkafka.internal.cluster.admin.AdminCalls;
import dev.twinkafka.internal.cluster.admin.TopicInfo;
import dev.twinkafka.internal.support.Printable;
import dev.twinkafka.internal.switchover.protocol.Uses;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.ListOffsetsResult;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.common.KafkaException;

/** Says what a forced move may cost, from what the surviving cluster holds. */
final class Stranded {

    private Stranded() {}

    static List<String> describe(Cluster lost, Cluster survivor, Uses uses) {
        List<String> warnings = new ArrayList<>();
        warnings.add("Records that were not yet copied are stranded on the " + lost.alias()
                + " cluster. They cross when it returns, after newer ones. Sends that it has not acknowledged fail.");
        try {
            AdminCalls admin = survivor.readingAdmin();
            Map<String, TopicInfo> topics = admin.describe(uses.topics()).found();
            for (String name : uses.topics()) {
                TopicInfo topic = topics.get(name);
                warnings.add(
                        topic == null
                                ? name + " does not exist on the " + survivor.alias() + " cluster."
                                : name + ": " + newest(admin, topic));
            }
            uses.groups()
                    .keySet()
                    .forEach(
                            group -> warnings.add(
                                    "The group " + Printable.quoted(group)
                                            + " resumes at its last synced position, and reads again what it processed after that, usually 2 s of records."));
        } catch (KafkaException e) {
            warnings.add("More could not be found out: " + survivor.describe(e));
        }
        return warnings;
    }

    private static String newest(AdminCalls admin, TopicInfo topic) {
        long newest = admin.search(topic.partitions(List.of()), OffsetSpec.maxTimestamp()).all().values().stream()
                .mapToLong(ListOffsetsResult.ListOffsetsResultInfo::timestamp)
                .max()
                .orElse(-1);
        return newest < 0
                ? "no record has arrived, so all may be stranded."
                : "its newest record here is from " + Instant.ofEpochMilli(newest)
                        + ", and any from about then on may be stranded.";
    }
}
