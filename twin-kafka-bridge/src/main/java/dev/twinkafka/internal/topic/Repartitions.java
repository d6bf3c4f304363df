package dev.twinkafka.internal.topic;

import dev.twinkafka.internal.cluster.admin.AdminCalls;
import dev.twinkafka.internal.cluster.admin.Answers;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.UnstableOffsetCommitException;

/** Knows the repartition topics of Kafka Streams, whose records are deleted as soon as their application has committed them. */
public final class Repartitions {

    /** A foreign-key join's topics are in capitals and numbered, unless the join has a name. */
    private static final Pattern NAME = Pattern.compile(
            "(.+)-(repartition|subscription-(registration|response)-topic|SUBSCRIPTION-(REGISTRATION|RESPONSE)-\\d+-topic)");

    private Repartitions() {}

    public static boolean isNamedSo(String topic) {
        return NAME.matcher(topic).matches();
    }

    /** Whether it is named as one of the application's that has this group. */
    public static boolean isOf(String group, String topic) {
        return applicationsOf(topic).contains(group);
    }

    /** An application's id may have hyphens of its own, so the name leaves several open. */
    private static List<String> applicationsOf(String topic) {
        Matcher name = NAME.matcher(topic);
        return !name.matches()
                ? List.of()
                : IntStream.range(1, name.end(1))
                        .filter(index -> topic.charAt(index) == '-')
                        .mapToObj(index -> topic.substring(0, index))
                        .toList();
    }

    /**
     * The application's commit; 0 for any other topic, and where the login may see no such commit.
     *
     * @throws KafkaException if the cluster has not answered
     */
    public static long processedBelow(AdminCalls admin, TopicPartition partition) {
        return commits(admin, partition).values().stream().min(Long::compare).orElse(0L);
    }

    /**
     * Whether the application had processed all that lay before a partition's beginning.
     *
     * @throws KafkaException if that cannot be told just now
     */
    public static boolean isPurged(AdminCalls admin, TopicPartition partition, long beginning) {
        Map<String, Long> commits = commits(admin, partition);
        if (commits.isEmpty() || Collections.min(commits.values()) >= beginning) {
            return !commits.isEmpty();
        }
        // A purge can overtake the markers of the transaction that has the commit.
        boolean open = commits.keySet().stream().anyMatch(admin.groups()::hasUnstableOffsets);
        boolean purged = processedBelow(admin, partition) >= beginning;
        if (open && !purged) {
            throw new UnstableOffsetCommitException("The commit of " + partition + " is in an open transaction");
        }
        return purged;
    }

    private static Map<String, Long> commits(AdminCalls admin, TopicPartition partition) {
        List<String> groups = applicationsOf(partition.topic());
        Answers<String, Map<TopicPartition, OffsetAndMetadata>> answers =
                admin.groups().committed(groups);
        Map<String, Long> commits = new HashMap<>();
        groups.forEach(group -> answers.unlessRefused(group)
                .map(offsets -> offsets.get(partition))
                .ifPresent(commit -> commits.put(group, commit.offset())));
        return commits;
    }
}
