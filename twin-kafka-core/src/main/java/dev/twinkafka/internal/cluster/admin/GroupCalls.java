package dev.twinkafka.internal.cluster.admin;

import static dev.twinkafka.internal.cluster.admin.AdminCalls.READ_TIMEOUT_MS;
import static java.util.Objects.requireNonNull;

import dev.twinkafka.internal.support.KafkaLine;
import dev.twinkafka.internal.support.Lazy;
import dev.twinkafka.internal.support.Printable;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.WeakHashMap;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AlterConsumerGroupOffsetsOptions;
import org.apache.kafka.clients.admin.ConsumerGroupDescription;
import org.apache.kafka.clients.admin.DescribeConsumerGroupsOptions;
import org.apache.kafka.clients.admin.ListConsumerGroupOffsetsOptions;
import org.apache.kafka.clients.admin.ListConsumerGroupOffsetsResult;
import org.apache.kafka.clients.admin.ListConsumerGroupOffsetsSpec;
import org.apache.kafka.clients.admin.ListTransactionsOptions;
import org.apache.kafka.clients.admin.MemberDescription;
import org.apache.kafka.clients.admin.MemberToRemove;
import org.apache.kafka.clients.admin.RemoveMembersFromConsumerGroupOptions;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.KafkaException;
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
     * @param connects whether it is a group of Kafka Connect's workers
     */
    public record Listed(String id, boolean live, boolean mayHaveConsumers, boolean shares, boolean connects) {

        /** @param state as Kafka names it; empty or unknown where the broker gives none */
        public static Listed of(String id, String state, String protocol, boolean shares) {
            boolean empty = state.matches("(?i)empty|dead");
            return new Listed(
                    id,
                    !empty && !state.matches("(?i)unknown|"),
                    !empty && List.of("consumer", "streams").contains(protocol),
                    shares,
                    protocol.equals("connect"));
        }
    }

    /** @param failures of the brokers that did not answer, whose groups are missing */
    public record Listing(List<Listed> groups, Collection<Throwable> failures) {

        public List<String> ids() {
            return groups.stream().map(Listed::id).toList();
        }
    }

    private static final Supplier<OtherGroups> OTHERS = new Lazy<>(OtherGroups::ofThisClient);

    private static final int FURTHER_GROUP_MS = 100;
    private static final int PROBE_MS = 2_000;

    /** By client, whether its brokers give the offsets of many groups in one answer. */
    private static final Map<Admin, Boolean> BATCHING = Collections.synchronizedMap(new WeakHashMap<>());

    private final Admin client;

    GroupCalls(Admin client) {
        this.client = client;
    }

    /** The groups that the login may describe. */
    public Listing list() {
        return OTHERS.get().list(client);
    }

    public Answers<String, Collection<MemberDescription>> members(Collection<String> groups) {
        Answers<String, Collection<MemberDescription>> answers = Answers.of(
                groups.isEmpty()
                        ? Map.of()
                        : client.describeConsumerGroups(
                                        groups, new DescribeConsumerGroupsOptions().timeoutMs(READ_TIMEOUT_MS))
                                .describedGroups(),
                ConsumerGroupDescription::members);
        // A group of the streams protocol looks like one that does not exist: not found, or to Kafka 3's client empty.
        List<String> others = groups.stream()
                .filter(group -> answers.failed().get(group) instanceof GroupIdNotFoundException
                        || (!KafkaLine.KAFKA_4
                                && answers.found().containsKey(group)
                                && answers.get(group).isEmpty()))
                .toList();
        if (!others.isEmpty()) {
            Answers<String, Collection<MemberDescription>> streams =
                    OTHERS.get().streamsMembers(client, others);
            answers.failed().keySet().removeAll(streams.found().keySet());
            answers.found().putAll(streams.found());
            streams.failed().forEach((group, error) -> {
                if (!(error instanceof UnsupportedVersionException)) {
                    answers.found().remove(group);
                    answers.failed().put(group, error);
                }
            });
        }
        return orWhereMissing(List::of, answers);
    }

    /** Whether a group of Kafka Connect's workers, which are no consumers, has any. */
    public boolean hasWorkers(String group) {
        return orWhereMissing(() -> false, OTHERS.get().hasWorkers(client, group))
                .get(group);
    }

    /** Whether any group of Kafka Connect's workers that the login may describe has members, or may have. */
    public boolean hasAnyWorkers() {
        Listing all = list();
        return !all.failures().isEmpty()
                || all.groups().stream().anyMatch(group -> group.connects() && hasWorkers(group.id()));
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

    /** The offsets of many groups, with one request to each coordinator from Kafka 3.0 on. */
    public Answers<String, Map<TopicPartition, OffsetAndMetadata>> committed(Collection<String> groups) {
        return committed(groups, false);
    }

    private Answers<String, Map<TopicPartition, OffsetAndMetadata>> committed(
            Collection<String> groups, boolean onlyStable) {
        Map<String, KafkaFuture<Map<TopicPartition, OffsetAndMetadata>>> asked = new HashMap<>();
        // Where brokers take one group at a time, Kafka's client backs off for up to a second between the groups of one
        // call.
        boolean singly = groups.size() > 1 && !batchesOffsets();
        List<Collection<String>> calls = singly
                ? groups.stream().<Collection<String>>map(List::of).toList()
                : groups.isEmpty() ? List.of() : List.of(groups);
        for (Collection<String> call : calls) {
            ListConsumerGroupOffsetsResult result = client.listConsumerGroupOffsets(
                    call.stream()
                            .collect(
                                    Collectors.toMap(Function.identity(), group -> new ListConsumerGroupOffsetsSpec())),
                    new ListConsumerGroupOffsetsOptions()
                            .requireStable(onlyStable)
                            .timeoutMs(timeoutFor(calls.size())));
            call.forEach(group -> asked.put(group, result.partitionsToOffsetAndMetadata(group)));
        }
        Answers<String, Map<TopicPartition, OffsetAndMetadata>> answers = Answers.of(asked, HashMap::new);
        answers.found().values().forEach(offsets -> offsets.values().removeIf(Objects::isNull));
        return orWhereMissing(HashMap::new, answers);
    }

    /** The client does not say. Kafka 3.0 brought both that and the listing of transactions, which needs no right. */
    private boolean batchesOffsets() {
        Boolean known = BATCHING.get(client);
        if (known != null) {
            return known;
        }
        KafkaException failure = AdminCalls.failureOf(client.listTransactions(new ListTransactionsOptions()
                        .filterProducerIds(List.of(-1L))
                        .timeoutMs(PROBE_MS))
                .all());
        if (failure == null || AdminCalls.isRefusal(failure)) {
            BATCHING.put(client, !(failure instanceof UnsupportedVersionException));
        }
        return !(failure instanceof UnsupportedVersionException);
    }

    /** Each call takes two requests, which the client sends to a broker in turn, so all get more time. */
    private static int timeoutFor(int calls) {
        return Math.min(AdminCalls.WRITE_TIMEOUT_MS, READ_TIMEOUT_MS + FURTHER_GROUP_MS * (calls - 1));
    }

    /** Whether a transaction that is still open has committed over any of the group's offsets. */
    public boolean hasUnstableOffsets(String group) {
        return !withUnstableOffsets(List.of(group)).isEmpty();
    }

    /** The same for many groups, with two requests to each coordinator. */
    public List<String> withUnstableOffsets(Collection<String> groups) {
        Answers<String, Map<TopicPartition, OffsetAndMetadata>> stable = committed(groups, true);
        Answers<String, Map<TopicPartition, OffsetAndMetadata>> all = committed(groups);
        return groups.stream()
                .filter(group ->
                        !stable.get(group).keySet().containsAll(all.get(group).keySet()))
                .toList();
    }

    /** The partitions in which a share group has begun. */
    public Set<TopicPartition> sharedBy(String group) {
        return OTHERS.get().sharedBy(client, group);
    }

    /** Takes a static member out of its group. It does not wait for the answer. */
    public KafkaFuture<Void> remove(String group, String instanceId) {
        RemoveMembersFromConsumerGroupOptions options =
                new RemoveMembersFromConsumerGroupOptions(List.of(new MemberToRemove(instanceId)));
        options.timeoutMs(READ_TIMEOUT_MS);
        return client.removeMembersFromConsumerGroup(group, options).all();
    }

    /** Writes the offsets of a group that has no members. It does not wait for the answer. */
    public KafkaFuture<Void> commit(String group, Map<TopicPartition, OffsetAndMetadata> offsets) {
        return requireNonNull(commit(Map.of(group, offsets)).get(group));
    }

    /** The same for many. */
    public Map<String, KafkaFuture<Void>> commit(Map<String, Map<TopicPartition, OffsetAndMetadata>> groups) {
        int timeout = timeoutFor(groups.size());
        Map<String, KafkaFuture<Void>> writes = new TreeMap<>();
        groups.forEach((group, offsets) -> writes.put(
                group,
                client.alterConsumerGroupOffsets(
                                group, offsets, new AlterConsumerGroupOffsetsOptions().timeoutMs(timeout))
                        .all()));
        return writes;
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
