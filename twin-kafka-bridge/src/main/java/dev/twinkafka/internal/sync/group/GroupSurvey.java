package dev.twinkafka.internal.sync.group;

import static java.util.Objects.requireNonNull;

import dev.twinkafka.internal.checkpoint.TargetCluster;
import dev.twinkafka.internal.cluster.Cluster;
import dev.twinkafka.internal.cluster.admin.AdminCalls;
import dev.twinkafka.internal.cluster.admin.Answers;
import dev.twinkafka.internal.cluster.admin.GroupMembers;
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
import org.apache.kafka.clients.admin.GroupListing;
import org.apache.kafka.clients.admin.ListGroupsOptions;
import org.apache.kafka.clients.admin.ListGroupsResult;
import org.apache.kafka.clients.admin.ListShareGroupOffsetsOptions;
import org.apache.kafka.clients.admin.ListShareGroupOffsetsSpec;
import org.apache.kafka.clients.admin.MemberDescription;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.GroupType;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;

/**
 * The groups on one cluster and what they read, whether or not they have committed.
 *
 * @param failures why some may be missing
 */
public record GroupSurvey(List<Group> groups, List<String> failures) {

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
        AdminCalls admin = cluster.readingAdmin();
        ListGroupsResult result =
                admin.client().listGroups(new ListGroupsOptions().timeoutMs(AdminCalls.READ_TIMEOUT_MS));
        GroupSurvey survey = new GroupSurvey(new ArrayList<>(), new ArrayList<>());
        AdminCalls.get(result.errors())
                .forEach(error -> survey.failures.add("Some groups could not be listed: " + cluster.describe(error)));
        Map<Boolean, List<GroupListing>> byKind = AdminCalls.get(result.valid()).stream()
                .filter(listing -> wanted.test(listing.groupId()))
                .collect(Collectors.partitioningBy(
                        listing -> listing.type().orElse(GroupType.CLASSIC) == GroupType.SHARE));
        survey.addConsumers(cluster, requireNonNull(byKind.get(false)));
        requireNonNull(byKind.get(true)).forEach(listing -> survey.addShareGroup(cluster, listing));
        survey.groups.sort(Comparator.comparing(Group::id));
        return survey;
    }

    private void addConsumers(Cluster cluster, List<GroupListing> listings) {
        AdminCalls admin = cluster.readingAdmin();
        Answers<String, Map<TopicPartition, OffsetAndMetadata>> offsets =
                admin.committed(listings.stream().map(GroupListing::groupId).toList());
        Set<String> described = listings.stream()
                .filter(listing ->
                        GroupMembers.mayExist(listing) && listing.protocol().equals("consumer"))
                .map(GroupListing::groupId)
                .collect(Collectors.toSet());
        Answers<String, Collection<MemberDescription>> members = GroupMembers.of(admin, described);
        for (GroupListing listing : listings) {
            String id = listing.groupId();
            try {
                Collection<MemberDescription> its = described.contains(id) ? members.get(id) : List.of();
                Set<String> topics = new TreeSet<>();
                its.forEach(member ->
                        member.assignment().topicPartitions().forEach(partition -> topics.add(partition.topic())));
                offsets.get(id).keySet().forEach(partition -> topics.add(partition.topic()));
                groups.add(new Group(
                        id, topics, offsets.get(id), GroupMembers.areListed(listing) || !its.isEmpty(), false));
            } catch (KafkaException e) {
                failures.add("The group " + Printable.quoted(id) + " could not be read: " + cluster.describe(e));
            }
        }
    }

    private void addShareGroup(Cluster cluster, GroupListing listing) {
        String id = listing.groupId();
        try {
            Set<String> topics = new TreeSet<>();
            AdminCalls.get(cluster.readingAdmin()
                            .client()
                            .listShareGroupOffsets(
                                    Map.of(id, new ListShareGroupOffsetsSpec()),
                                    new ListShareGroupOffsetsOptions().timeoutMs(AdminCalls.READ_TIMEOUT_MS))
                            .all())
                    .values()
                    .forEach(offsets -> offsets.keySet().forEach(partition -> topics.add(partition.topic())));
            groups.add(new Group(id, topics, Map.of(), GroupMembers.areListed(listing), true));
        } catch (KafkaException e) {
            failures.add("The share group " + Printable.quoted(id) + " could not be read: " + cluster.describe(e));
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
