package dev.twinkafka.internal.operations;

import dev.twinkafka.internal.place.SyncMark;
import dev.twinkafka.internal.sync.group.GroupSurvey;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;

/** Tells which groups clients have committed for on one cluster, from one look to the next. It does no I/O. */
final class CommitWatch {

    private final Map<String, Map<TopicPartition, OffsetAndMetadata>> before;

    CommitWatch(List<GroupSurvey.Group> groups) {
        this.before = groups.stream().collect(Collectors.toMap(GroupSurvey.Group::id, GroupSurvey.Group::offsets));
    }

    /**
     * Those that have a commit which they had not at the beginning, and which group sync did not make.
     *
     * @param syncedHere whether a group runs elsewhere and is synced to here. Its positions get their marks only once it stops, if they have metadata of their own
     */
    Stream<String> committed(List<GroupSurvey.Group> now, Predicate<String> syncedHere) {
        return now.stream()
                .filter(group -> {
                    List<OffsetAndMetadata> unmarked = group.offsets().entrySet().stream()
                            .filter(each -> SyncMark.of(each.getValue()) == null
                                    && isNew(group.id(), each.getKey(), each.getValue()))
                            .map(Map.Entry::getValue)
                            .toList();
                    return !unmarked.isEmpty()
                            && (unmarked.stream()
                                            .anyMatch(offset -> SyncMark.ownMetadataOf(offset)
                                                    .isEmpty())
                                    || !syncedHere.test(group.id()));
                })
                .map(GroupSurvey.Group::id);
    }

    private boolean isNew(String group, TopicPartition partition, OffsetAndMetadata offset) {
        OffsetAndMetadata earlier = before.getOrDefault(group, Map.of()).get(partition);
        return earlier == null
                || earlier.offset() != offset.offset()
                || SyncMark.of(earlier) != null
                || !SyncMark.ownMetadataOf(earlier).equals(SyncMark.ownMetadataOf(offset));
    }
}
