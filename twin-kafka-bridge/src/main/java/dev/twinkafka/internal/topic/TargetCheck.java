package dev.twinkafka.internal.topic;

import dev.twinkafka.internal.checkpoint.LastCopy;
import dev.twinkafka.internal.cluster.admin.AdminCalls;
import dev.twinkafka.internal.cluster.admin.Answers;
import dev.twinkafka.internal.cluster.admin.LogPosition;
import dev.twinkafka.internal.cluster.admin.TopicInfo;
import java.util.Collection;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * The target as it is now, to hold stored positions against. Routes and {@code status} both ask it.
 *
 * @param ends of the partitions that the last copies went to, in topics that are still the same
 */
public record TargetCheck(AdminCalls.Described topics, Answers<TopicPartition, LogPosition> ends) {

    /** @throws org.apache.kafka.common.KafkaException if the target does not answer */
    public static TargetCheck ask(AdminCalls target, Set<String> names, Collection<LastCopy> copies) {
        AdminCalls.Described topics = target.describe(names);
        return new TargetCheck(
                topics,
                target.ends(copies.stream()
                        .filter(copy ->
                                copy.isIn(topics.found().get(copy.partition().topic())))
                        .map(LastCopy::partition)
                        .distinct()
                        .toList()));
    }

    /** Whether a route's one target for a topic is none of those that a position was made for. */
    public static boolean renamed(@Nullable String fixedTarget, Map<String, Long> ids) {
        return fixedTarget != null && !ids.isEmpty() && !ids.containsKey(fixedTarget);
    }

    /** The topics among these that were deleted and made again, with their new ids. */
    public Map<String, Long> replaced(Map<String, Long> ids) {
        Map<String, Long> replaced = new TreeMap<>();
        ids.forEach((name, id) -> {
            TopicInfo topic = topics.found().get(name);
            if (topic != null && id != 0 && topic.shortId() != 0 && topic.shortId() != id) {
                replaced.put(name, topic.shortId());
            }
        });
        return replaced;
    }

    /** How many offsets a copy's partition has lost at its end; 0 also where its topic is gone, or did not tell. */
    public long lostBefore(LastCopy copy) {
        if (!copy.isIn(topics.found().get(copy.partition().topic()))) {
            return 0;
        }
        LogPosition end = ends.found().get(copy.partition());
        return Math.max(copy.lost(), end == null ? 0 : copy.end() - end.offset());
    }
}
