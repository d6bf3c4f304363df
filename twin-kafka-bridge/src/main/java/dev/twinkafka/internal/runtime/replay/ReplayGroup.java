package dev.twinkafka.internal.runtime.replay;

import static java.util.Objects.requireNonNull;

import dev.twinkafka.internal.checkpoint.OffsetNote;
import dev.twinkafka.internal.cluster.admin.AdminCalls;
import dev.twinkafka.internal.cluster.admin.Answers;
import dev.twinkafka.internal.cluster.admin.TopicInfo;
import dev.twinkafka.internal.control.ControlTopic;
import dev.twinkafka.internal.route.Route;
import java.util.HashMap;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.GroupAuthorizationException;
import org.jspecify.annotations.Nullable;

/**
 * The group in which a route's replays keep their position. That is {@code <group>.replay}, unless another route with
 * the same group and dead-letter topic has it. Then it is one of the route's own, which begins where the shared one
 * stood before it was any one route's.
 *
 * @param since for each partition, that offset
 */
public record ReplayGroup(String name, Map<TopicPartition, Long> since) {

    /** Marks the group's offsets as the route's. Routes of one application take turns, so that only one gets the shared group. */
    static synchronized ReplayGroup claim(ControlTopic control, Route route, TopicInfo topic) {
        AdminCalls admin = control.cluster().readingAdmin();
        Map<TopicPartition, Long> kept = new KeptPositions(control, route, topic).read();
        String shared = route.source().group() + ".replay";
        String own = shared + "." + route.id();
        List<TopicPartition> partitions = topic.partitions(List.of());
        Map<TopicPartition, OffsetAndMetadata> ofShared = offsets(admin, shared, partitions);
        Map<TopicPartition, OffsetAndMetadata> ofOwn = ownOffsets(admin, own, partitions);
        boolean useOwn = usesOwn(route, ofShared, ofOwn);
        Map<TopicPartition, OffsetAndMetadata> stored = useOwn ? ofOwn : ofShared;

        Answers<TopicPartition, Long> beginnings = admin.beginnings(partitions);
        Map<TopicPartition, Long> since = new HashMap<>();
        Map<TopicPartition, OffsetAndMetadata> claims = new HashMap<>();
        for (TopicPartition partition : partitions) {
            OffsetAndMetadata common = ofShared.get(partition);
            OffsetNote.ReplayOwner owner = ownerOf(common);
            long offset = owner != null ? owner.since() : common != null ? common.offset() : beginnings.get(partition);
            since.put(partition, offset);
            if (ownerOf(stored.get(partition)) == null) {
                OffsetAndMetadata current = stored.get(partition);
                claims.put(
                        partition,
                        new OffsetAndMetadata(
                                current != null ? current.offset() : Math.max(offset, kept.getOrDefault(partition, 0L)),
                                OffsetNote.ofReplay(topic.id(), new OffsetNote.ReplayOwner(route.id(), offset))
                                        .format()));
            }
        }
        if (!claims.isEmpty()) {
            AdminCalls.get(admin.groups().commit(useOwn ? own : shared, claims));
        }
        return new ReplayGroup(useOwn ? own : shared, since);
    }

    /**
     * A group for a replay of some letters, which leaves the usual one where it is. It is put at the first of them.
     *
     * @param limits each partition's end, which is lowered to just after the last of them
     */
    static ReplayGroup forOnly(
            AdminCalls admin, Route route, TopicInfo topic, Set<String> places, Map<TopicPartition, Long> limits) {
        String name = route.source().group() + ".replay." + route.id() + ".only";
        Map<TopicPartition, OffsetAndMetadata> starts = new HashMap<>();
        for (TopicPartition partition : List.copyOf(limits.keySet())) {
            LongSummaryStatistics offsets = places.stream()
                    .filter(place -> place.matches(Pattern.quote(partition + "@") + "\\d{1,18}"))
                    .mapToLong(place -> Long.parseLong(place.substring(place.indexOf('@') + 1)))
                    .summaryStatistics();
            long end = requireNonNull(limits.get(partition));
            limits.put(partition, offsets.getCount() == 0 ? end : Math.min(end, offsets.getMax() + 1));
            starts.put(
                    partition,
                    new OffsetAndMetadata(
                            Math.min(end, offsets.getMin()), new OffsetNote(topic.id(), null, Map.of()).format()));
        }
        AdminCalls.get(admin.groups().commit(name, starts));
        return new ReplayGroup(name, Map.of());
    }

    /** Where the route's next replay would begin, in the partitions that any replay has read. It changes nothing. */
    public static Map<TopicPartition, Long> positions(ControlTopic control, Route route, TopicInfo topic) {
        AdminCalls admin = control.cluster().readingAdmin();
        String shared = route.source().group() + ".replay";
        List<TopicPartition> partitions = topic.partitions(List.of());
        Map<TopicPartition, OffsetAndMetadata> ofShared = offsets(admin, shared, partitions);
        Map<TopicPartition, OffsetAndMetadata> ofOwn = ownOffsets(admin, shared + "." + route.id(), partitions);
        boolean useOwn = usesOwn(route, ofShared, ofOwn);
        Map<TopicPartition, Long> positions = new HashMap<>();
        ofShared.forEach((partition, offset) -> {
            OffsetNote.ReplayOwner owner = ownerOf(offset);
            positions.put(partition, useOwn && owner != null ? owner.since() : offset.offset());
        });
        ofOwn.forEach((partition, offset) -> positions.put(partition, offset.offset()));
        new KeptPositions(control, route, topic).read().forEach((partition, kept) -> {
            if (!(useOwn ? ofOwn : ofShared).containsKey(partition)) {
                positions.merge(partition, kept, Math::max);
            }
        });
        return positions;
    }

    private static boolean usesOwn(
            Route route,
            Map<TopicPartition, OffsetAndMetadata> ofShared,
            Map<TopicPartition, OffsetAndMetadata> ofOwn) {
        return !ofOwn.isEmpty()
                || ofShared.values().stream()
                        .map(ReplayGroup::ownerOf)
                        .anyMatch(owner -> owner != null && !owner.route().equals(route.id()));
    }

    private static Map<TopicPartition, OffsetAndMetadata> ownOffsets(
            AdminCalls admin, String group, List<TopicPartition> partitions) {
        try {
            return offsets(admin, group, partitions);
        } catch (GroupAuthorizationException e) {
            // The least rights do not cover it. If it is needed after all, the claim says so.
            return Map.of();
        }
    }

    private static Map<TopicPartition, OffsetAndMetadata> offsets(
            AdminCalls admin, String group, List<TopicPartition> partitions) {
        Map<TopicPartition, OffsetAndMetadata> offsets = admin.groups().committed(group);
        offsets.keySet().retainAll(partitions);
        return offsets;
    }

    private static OffsetNote.@Nullable ReplayOwner ownerOf(@Nullable OffsetAndMetadata offset) {
        return offset == null ? null : OffsetNote.parse(offset.metadata()).replay();
    }
}
