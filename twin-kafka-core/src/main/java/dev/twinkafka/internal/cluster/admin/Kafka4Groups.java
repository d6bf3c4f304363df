package dev.twinkafka.internal.cluster.admin;

import static dev.twinkafka.internal.cluster.admin.AdminCalls.READ_TIMEOUT_MS;

import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.DescribeClassicGroupsOptions;
import org.apache.kafka.clients.admin.DescribeStreamsGroupsOptions;
import org.apache.kafka.clients.admin.GroupListing;
import org.apache.kafka.clients.admin.ListGroupsOptions;
import org.apache.kafka.clients.admin.ListGroupsResult;
import org.apache.kafka.clients.admin.ListShareGroupOffsetsOptions;
import org.apache.kafka.clients.admin.ListShareGroupOffsetsSpec;
import org.apache.kafka.clients.admin.MemberDescription;
import org.apache.kafka.common.GroupState;
import org.apache.kafka.common.GroupType;
import org.apache.kafka.common.TopicPartition;

/** Asks with the requests of Kafka 4's admin client. */
final class Kafka4Groups implements OtherGroups {

    @Override
    public GroupCalls.Listing list(Admin client) {
        ListGroupsResult result = client.listGroups(new ListGroupsOptions().timeoutMs(READ_TIMEOUT_MS));
        return new GroupCalls.Listing(
                AdminCalls.get(result.valid()).stream()
                        .map(Kafka4Groups::listed)
                        .toList(),
                AdminCalls.get(result.errors()));
    }

    private static GroupCalls.Listed listed(GroupListing listing) {
        return GroupCalls.Listed.of(
                listing.groupId(),
                listing.groupState().orElse(GroupState.UNKNOWN).toString(),
                listing.protocol(),
                listing.type().orElse(GroupType.CLASSIC) == GroupType.SHARE);
    }

    @Override
    @SuppressWarnings("removal") // Kafka 4.1 has no newer constructor.
    public Answers<String, Collection<MemberDescription>> streamsMembers(Admin client, List<String> groups) {
        return Answers.of(
                client.describeStreamsGroups(groups, new DescribeStreamsGroupsOptions().timeoutMs(READ_TIMEOUT_MS))
                        .describedGroups(),
                group -> group.members().stream()
                        .map(member -> new MemberDescription(
                                member.memberId(),
                                member.instanceId(),
                                member.clientId(),
                                member.clientHost(),
                                null,
                                Optional.empty(),
                                Optional.empty(),
                                Optional.empty()))
                        .toList());
    }

    @Override
    public Answers<String, Boolean> hasWorkers(Admin client, String group) {
        return Answers.of(
                client.describeClassicGroups(
                                List.of(group), new DescribeClassicGroupsOptions().timeoutMs(READ_TIMEOUT_MS))
                        .describedGroups(),
                found -> !found.members().isEmpty());
    }

    @Override
    public Set<TopicPartition> sharedBy(Admin client, String group) {
        return AdminCalls.get(client.listShareGroupOffsets(
                                Map.of(group, new ListShareGroupOffsetsSpec()),
                                new ListShareGroupOffsetsOptions().timeoutMs(READ_TIMEOUT_MS))
                        .partitionsToOffsetInfo(group))
                .keySet();
    }
}
