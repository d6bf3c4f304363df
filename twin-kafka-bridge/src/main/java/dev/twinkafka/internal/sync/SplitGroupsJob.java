package dev.twinkafka.internal.sync;

import dev.twinkafka.bridge.Bridges;
import dev.twinkafka.internal.cluster.ClusterPair;
import dev.twinkafka.internal.cluster.admin.GroupCalls;
import dev.twinkafka.internal.route.Route;
import dev.twinkafka.internal.support.KafkaErrors;
import dev.twinkafka.internal.support.Printable;
import dev.twinkafka.internal.sync.group.SyncedGroups;
import dev.twinkafka.internal.topic.SourceView;
import java.time.Duration;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.MemberDescription;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Finds the synced groups that have members on both clusters, and so process every record twice. Each instance looks
 * for itself, and no round of group sync delays it.
 */
public final class SplitGroupsJob implements Job {

    private static final Logger LOG = LoggerFactory.getLogger(Bridges.class);
    private static final Duration INTERVAL = Duration.ofSeconds(4);

    /** A group that is being moved may be seen on both for a moment. */
    private static final Duration GRACE = Duration.ofSeconds(10);

    private final Route route;
    private final ClusterPair clusters;
    private final SourceWatch source;
    private Map<String, Long> seenSince = Map.of();
    private volatile List<String> groups = List.of();

    public SplitGroupsJob(Route route, ClusterPair clusters, SourceWatch source) {
        this.route = route;
        this.clusters = clusters;
        this.source = source;
    }

    /** Any thread may ask. */
    public List<String> groups() {
        return groups;
    }

    /** What to tell the person on call. */
    public static String inWords(String group, String source, String target) {
        return "The group " + Printable.quoted(group) + " has members on both the " + source + " and the " + target
                + " cluster, so records are processed twice.";
    }

    @Override
    public Duration run() {
        SourceView view = source.viewWhileRunning();
        long now = System.nanoTime();
        // An outage is reported as such, and no member is known to work meanwhile.
        Set<String> seen = view == null
                ? Set.of()
                : KafkaErrors.recovering(() -> onBoth(view.topics().keySet()), outage -> Set.of());
        seenSince = seen.stream()
                .collect(Collectors.toMap(Function.identity(), group -> seenSince.getOrDefault(group, now)));
        List<String> lasting = seenSince.entrySet().stream()
                .filter(since -> now - since.getValue() >= GRACE.toNanos())
                .map(Map.Entry::getKey)
                .sorted()
                .toList();
        lasting.stream()
                .filter(group -> !groups.contains(group))
                .forEach(group -> LOG.error(
                        "Route {}: {} Stop those on one",
                        route.id(),
                        inWords(group, route.from().label(), route.to().label())));
        groups.stream()
                .filter(group -> !lasting.contains(group))
                .forEach(group -> LOG.info(
                        "Route {}: the group {} is no longer seen on both clusters",
                        route.id(),
                        Printable.quoted(group)));
        groups = lasting;
        return INTERVAL;
    }

    private Set<String> onBoth(Set<String> topics) {
        GroupCalls onSource = clusters.source().readingAdmin().groups();
        List<String> live = onSource.list().groups().stream()
                .filter(group -> group.live()
                        && route.syncs(group.id())
                        && !group.id().equals(route.source().group()))
                .map(GroupCalls.Listed::id)
                .toList();
        Set<String> both = new HashSet<>();
        clusters.target().readingAdmin().groups().members(live).found().forEach((group, members) -> {
            if (!members.isEmpty()) {
                both.add(group);
            }
        });
        Map<String, Collection<MemberDescription>> members =
                onSource.members(both).found();
        Map<String, Map<TopicPartition, OffsetAndMetadata>> offsets =
                onSource.committed(both).found();
        both.removeIf(group -> SyncedGroups.isBridge(offsets.getOrDefault(group, Map.of()))
                || read(members.getOrDefault(group, List.of()), offsets.getOrDefault(group, Map.of()))
                        .noneMatch(partition -> topics.contains(partition.topic())));
        return both;
    }

    /** Members have no partitions while their group rebalances, and its offsets tell then. */
    private static Stream<TopicPartition> read(
            Collection<MemberDescription> members, Map<TopicPartition, OffsetAndMetadata> offsets) {
        List<TopicPartition> assigned = members.stream()
                .flatMap(member -> member.assignment().topicPartitions().stream())
                .toList();
        return assigned.isEmpty() && !members.isEmpty() ? offsets.keySet().stream() : assigned.stream();
    }
}
