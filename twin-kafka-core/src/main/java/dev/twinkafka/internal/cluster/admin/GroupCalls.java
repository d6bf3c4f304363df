package dev.twinkafka.internal.cluster.admin;

import static dev.twinkafka.internal.cluster.admin.AdminCalls.READ_TIMEOUT_MS;

import dev.twinkafka.internal.support.Printable;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AlterConsumerGroupOffsetsOptions;
import org.apache.kafka.clients.admin.ConsumerGroupDescription;
import org.apache.kafka.clients.admin.DescribeClassicGroupsOptions;
import org.apache.kafka.clients.admin.DescribeConsumerGroupsOptions;
import org.apache.kafka.clients.admin.DescribeStreamsGroupsOptions;
import org.apache.kafka.clients.admin.GroupListing;
import org.apache.kafka.clients.admin.ListConsumerGroupOffsetsOptions;
import org.apache.kafka.clients.admin.ListConsumerGroupOffsetsResult;
import org.apache.kafka.clients.admin.ListConsumerGroupOffsetsSpec;
import org.apache.kafka.clients.admin.ListGroupsOptions;
import org.apache.kafka.clients.admin.ListGroupsResult;
import org.apache.kafka.clients.admin.ListShareGroupOffsetsOptions;
import org.apache.kafka.clients.admin.ListShareGroupOffsetsSpec;
import org.apache.kafka.clients.admin.MemberDescription;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.GroupState;
import org.apache.kafka.common.GroupType;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.GroupIdNotFoundException;
import org.apache.kafka.common.errors.UnsupportedVersionException;

/** Every request about groups, each with a deadline. A group that does not exist has no offsets and no members. */
public final class GroupCalls {

    /**
     * Brokers before Kafka 2.6 list groups without their states, and only {@link #members} tells who is in those.
     *
     * @param live whether the listing says that it has members
     * @param mayHaveConsumers whether it is a group of consumers, and the listing leaves open that it has some
     * @param shares whether it is a share group
     */
    public record Listed(String id, boolean live, boolean mayHaveConsumers, boolean shares) {

        static Listed of(GroupListing listing) {
            GroupState state = listing.groupState().orElse(GroupState.UNKNOWN);
            boolean empty = state == GroupState.EMPTY || state == GroupState.DEAD;
            return new Listed(
                    listing.groupId(),
                    !empty && state != GroupState.UNKNOWN,
                    !empty && List.of("consumer", "streams").contains(listing.protocol()),
                    listing.type().orElse(GroupType.CLASSIC) == GroupType.SHARE);
        }
    }

    /** @param failures of the brokers that did not answer, whose groups are missing */
    public record Listing(List<Listed> groups, Collection<Throwable> failures) {

        public List<String> ids() {
            return groups.stream().map(Listed::id).toList();
        }
    }

    private final Admin client;

    GroupCalls(Admin client) {
        this.client = client;
    }

    /** The groups that the login may describe. */
    public Listing list() {
        ListGroupsResult result = client.listGroups(new ListGroupsOptions().timeoutMs(READ_TIMEOUT_MS));
        return new Listing(
                AdminCalls.get(result.valid()).stream().map(Listed::of).toList(), AdminCalls.get(result.errors()));
    }

    public Answers<String, Collection<MemberDescription>> members(Collection<String> groups) {
        Answers<String, Collection<MemberDescription>> answers = Answers.of(
                groups.isEmpty()
                        ? Map.of()
                        : client.describeConsumerGroups(
                                        groups, new DescribeConsumerGroupsOptions().timeoutMs(READ_TIMEOUT_MS))
                                .describedGroups(),
                ConsumerGroupDescription::members);
        // Kafka says that a group of the streams protocol is not found, as it does of one that does not exist.
        List<String> others = answers.failed().keySet().stream()
                .filter(group -> answers.failed().get(group) instanceof GroupIdNotFoundException)
                .toList();
        Answers<String, Collection<MemberDescription>> streams = streamsMembers(others);
        answers.failed().keySet().removeAll(streams.found().keySet());
        answers.found().putAll(streams.found());
        streams.failed()
                .forEach((group, error) -> answers.failed()
                        .compute(
                                group,
                                (key, missing) -> error instanceof UnsupportedVersionException ? missing : error));
        return orWhereMissing(List::of, answers);
    }

    private Answers<String, Collection<MemberDescription>> streamsMembers(List<String> groups) {
        return Answers.of(
                groups.isEmpty()
                        ? Map.of()
                        : client.describeStreamsGroups(
                                        groups, new DescribeStreamsGroupsOptions().timeoutMs(READ_TIMEOUT_MS))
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

    /** Whether a group of Kafka Connect's workers, which are no consumers, has any. */
    public boolean hasWorkers(String group) {
        return orWhereMissing(
                        () -> false,
                        Answers.of(
                                client.describeClassicGroups(
                                                List.of(group),
                                                new DescribeClassicGroupsOptions().timeoutMs(READ_TIMEOUT_MS))
                                        .describedGroups(),
                                found -> !found.members().isEmpty()))
                .get(group);
    }

    /** Whether any group of Kafka Connect's workers that the login may describe has members, or may have. */
    public boolean hasAnyWorkers() {
        ListGroupsResult result = client.listGroups(new ListGroupsOptions().timeoutMs(READ_TIMEOUT_MS));
        return !AdminCalls.get(result.errors()).isEmpty()
                || AdminCalls.get(result.valid()).stream()
                        .anyMatch(group -> group.protocol().equals("connect") && hasWorkers(group.groupId()));
    }

    /** The first few, for a message. */
    public static String inWords(Collection<MemberDescription> members) {
        return Printable.list(
                members.stream()
                        .map(member -> Printable.of(member.clientId() + " at " + member.host(), 100))
                        .toList(),
                ", ",
                5);
    }

    public Map<TopicPartition, OffsetAndMetadata> committed(String group) {
        return committed(List.of(group)).get(group);
    }

    /** The offsets of many groups, with one request to each coordinator. */
    public Answers<String, Map<TopicPartition, OffsetAndMetadata>> committed(Collection<String> groups) {
        Map<String, KafkaFuture<Map<TopicPartition, OffsetAndMetadata>>> asked = new HashMap<>();
        if (!groups.isEmpty()) {
            ListConsumerGroupOffsetsResult result = client.listConsumerGroupOffsets(
                    groups.stream()
                            .collect(
                                    Collectors.toMap(Function.identity(), group -> new ListConsumerGroupOffsetsSpec())),
                    new ListConsumerGroupOffsetsOptions().timeoutMs(READ_TIMEOUT_MS));
            groups.forEach(group -> asked.put(group, result.partitionsToOffsetAndMetadata(group)));
        }
        Answers<String, Map<TopicPartition, OffsetAndMetadata>> answers = Answers.of(asked, HashMap::new);
        answers.found().values().forEach(offsets -> offsets.values().removeIf(Objects::isNull));
        return orWhereMissing(HashMap::new, answers);
    }

    /** Whether a transaction that is still open has committed over any of the group's offsets. */
    public boolean hasUnstableOffsets(String group) {
        Map<TopicPartition, OffsetAndMetadata> stable = AdminCalls.get(client.listConsumerGroupOffsets(
                        group,
                        new ListConsumerGroupOffsetsOptions()
                                .requireStable(true)
                                .timeoutMs(READ_TIMEOUT_MS))
                .partitionsToOffsetAndMetadata());
        return !stable.keySet().containsAll(committed(group).keySet());
    }

    /** The partitions in which a share group has begun. */
    public Set<TopicPartition> sharedBy(String group) {
        return AdminCalls.get(client.listShareGroupOffsets(
                                Map.of(group, new ListShareGroupOffsetsSpec()),
                                new ListShareGroupOffsetsOptions().timeoutMs(READ_TIMEOUT_MS))
                        .partitionsToOffsetInfo(group))
                .keySet();
    }

    /** Writes the offsets of a group that has no members. It does not wait for the answer. */
    public KafkaFuture<Void> commit(String group, Map<TopicPartition, OffsetAndMetadata> offsets) {
        return client.alterConsumerGroupOffsets(
                        group, offsets, new AlterConsumerGroupOffsetsOptions().timeoutMs(READ_TIMEOUT_MS))
                .all();
    }

    private static <V> Answers<String, V> orWhereMissing(Supplier<V> nothing, Answers<String, V> answers) {
        answers.failed().forEach((group, failure) -> {
            if (failure instanceof GroupIdNotFoundException) {
                answers.found().put(group, nothing.get());
            }
        });
        answers.failed().keySet().removeAll(answers.found().keySet());
        return answers;
    }
}
