package dev.twinkafka.internal.sync.group;

import static java.util.Objects.requireNonNull;

import dev.twinkafka.internal.checkpoint.TargetCluster;
import dev.twinkafka.internal.cluster.Cluster;
import dev.twinkafka.internal.cluster.admin.AdminCalls;
import dev.twinkafka.internal.cluster.admin.Answers;
import dev.twinkafka.internal.cluster.admin.GroupCalls;
import dev.twinkafka.internal.place.SyncMark;
import dev.twinkafka.internal.support.Printable;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.MemberDescription;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;

/**
 * The groups on one cluster and what they read, whether or not they have committed.
 *
 * @param failures why some may be missing
 * @param unanswered those of the failures that are no refusal, and so may pass
 */
public record GroupSurvey(List<Group> groups, List<String> failures, List<String> unanswered) {

    /**
     * @param topics those that it has offsets in, or that its members are assigned
     * @param shares whether it is a share group, which has no offsets that could be synced
     */
    public record Group(
            String id,
            Set<String> topics,
            Map<TopicPartition, OffsetAndMetadata> offsets,
            boolean live,
            boolean shares) {

        public boolean isRoute() {
            return SyncedGroups.isBridge(offsets);
        }

        /** Whether it is a route that copies to another cluster than this one. */
        public boolean copiesPast(Cluster target) {
            return !TargetCluster.mayAdopt(TargetCluster.of(target), offsets, topics);
        }

        /** Whether it has no position of its own in these topics, only such as group sync brought from that cluster. */
        public boolean onlyCarriedFrom(long cluster, Set<String> wanted) {
            return !live
                    && !shares
                    && offsets.entrySet().stream()
                            .filter(offset -> wanted.contains(offset.getKey().topic()))
                            .map(offset -> Optional.ofNullable(SyncMark.of(offset.getValue())))
                            .allMatch(mark ->
                                    mark.isPresent() && mark.get().origins().contains(cluster));
        }
    }

    /** @throws KafkaException if the cluster does not answer at all */
    public static GroupSurvey of(Cluster cluster, Predicate<String> wanted) {
        GroupCalls.Listing all = cluster.readingAdmin().groups().list();
        GroupSurvey survey = new GroupSurvey(new ArrayList<>(), new ArrayList<>(), new ArrayList<>());
        all.failures().forEach(error -> survey.failed("Some groups could not be listed", cluster, error));
        Map<Boolean, List<GroupCalls.Listed>> byKind = all.groups().stream()
                .filter(listing -> wanted.test(listing.id()))
                .collect(Collectors.partitioningBy(GroupCalls.Listed::shares));
        survey.addConsumers(cluster, requireNonNull(byKind.get(false)));
        requireNonNull(byKind.get(true)).forEach(listing -> survey.addShareGroup(cluster, listing));
        survey.groups.sort(Comparator.comparing(Group::id));
        return survey;
    }

    private void addConsumers(Cluster cluster, List<GroupCalls.Listed> listings) {
        AdminCalls admin = cluster.readingAdmin();
        Answers<String, Map<TopicPartition, OffsetAndMetadata>> offsets = admin.groups()
                .committed(listings.stream().map(GroupCalls.Listed::id).toList());
        Set<String> described = listings.stream()
                .filter(GroupCalls.Listed::mayHaveConsumers)
                .map(GroupCalls.Listed::id)
                .collect(Collectors.toSet());
        Answers<String, Collection<MemberDescription>> members = admin.groups().members(described);
        for (GroupCalls.Listed listing : listings) {
            String id = listing.id();
            try {
                Collection<MemberDescription> its = described.contains(id) ? members.get(id) : List.of();
                Set<String> topics = new TreeSet<>();
                its.forEach(member ->
                        member.assignment().topicPartitions().forEach(partition -> topics.add(partition.topic())));
                offsets.get(id).keySet().forEach(partition -> topics.add(partition.topic()));
                groups.add(new Group(id, topics, offsets.get(id), listing.live() || !its.isEmpty(), false));
            } catch (KafkaException e) {
                failed("The group " + Printable.quoted(id) + " could not be read", cluster, e);
            }
        }
    }

    private void addShareGroup(Cluster cluster, GroupCalls.Listed listing) {
        String id = listing.id();
        try {
            Set<String> topics = new TreeSet<>();
            cluster.readingAdmin().groups().sharedBy(id).forEach(partition -> topics.add(partition.topic()));
            groups.add(new Group(id, topics, Map.of(), listing.live(), true));
        } catch (KafkaException e) {
            failed("The share group " + Printable.quoted(id) + " could not be read", cluster, e);
        }
    }

    private void failed(String what, Cluster cluster, Throwable error) {
        String failure = what + ": " + cluster.describe(error);
        failures.add(failure);
        if (!(error instanceof KafkaException refusal && AdminCalls.isRefusal(refusal))) {
            unanswered.add(failure);
        }
    }

    /** Without routes. */
    public List<Group> readersOf(Set<String> topics) {
        return allReadersOf(topics).filter(group -> !group.isRoute()).toList();
    }

    public Stream<Group> allReadersOf(Set<String> topics) {
        return groups.stream().filter(group -> group.topics().stream().anyMatch(topics::contains));
    }
}
