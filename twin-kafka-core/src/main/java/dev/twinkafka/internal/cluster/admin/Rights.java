package dev.twinkafka.internal.cluster.admin;

import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.DescribeTopicsOptions;
import org.apache.kafka.clients.admin.DescribeTransactionsOptions;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.errors.AuthenticationException;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.GroupAuthorizationException;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.jspecify.annotations.Nullable;

/** Asks a cluster what a login may not do. It changes nothing. */
public record Rights(AdminCalls admin) {

    /**
     * The topics on which the login lacks each right. Of a topic that does not exist, a broker tells only whether it may
     * be described.
     */
    public Map<AclOperation, Set<String>> lackingOnTopics(Set<String> names, List<AclOperation> needed) {
        Answers<String, Optional<Set<AclOperation>>> granted = Answers.of(
                admin.client()
                        .describeTopics(
                                names,
                                new DescribeTopicsOptions()
                                        .includeAuthorizedOperations(true)
                                        .timeoutMs(AdminCalls.READ_TIMEOUT_MS))
                        .topicNameValues(),
                (TopicDescription topic) -> Optional.ofNullable(topic.authorizedOperations()));
        Map<AclOperation, Set<String>> lacking = new TreeMap<>();
        for (String name : names) {
            KafkaException failure = granted.failed().get(name);
            if (!(failure instanceof UnknownTopicOrPartitionException)) {
                Optional<Set<AclOperation>> rights =
                        failure instanceof AuthorizationException ? Optional.of(Set.of()) : granted.get(name);
                needed.stream()
                        .filter(operation -> rights.filter(known -> !known.contains(operation))
                                .isPresent())
                        .forEach(operation -> lacking.computeIfAbsent(operation, key -> new TreeSet<>())
                                .add(name));
            }
        }
        return lacking;
    }

    /** A broker checks the right to a group before it looks at the partitions, so a commit for no real one stores nothing. */
    public List<String> unreadableGroups(Collection<String> groups) {
        Map<TopicPartition, OffsetAndMetadata> trial =
                Map.of(new TopicPartition("__twin-" + Uuid.randomUuid(), 0), new OffsetAndMetadata(0));
        return denied(
                admin.groups()
                        .commit(groups.stream()
                                .distinct()
                                .collect(Collectors.toMap(Function.identity(), group -> trial))),
                GroupAuthorizationException.class);
    }

    public List<String> uncreatableTopics(Collection<String> names) {
        return denied(
                admin.tryCreating(names.stream()
                                .map(name -> AdminCalls.newTopic(name, 1, Map.of()))
                                .toList())
                        .values(),
                AuthorizationException.class);
    }

    public boolean lacksTransactionalId(String id) {
        return answerTo(admin.client()
                        .describeTransactions(
                                List.of(id), new DescribeTransactionsOptions().timeoutMs(AdminCalls.READ_TIMEOUT_MS))
                        .all())
                instanceof AuthorizationException;
    }

    private static List<String> denied(
            Map<String, KafkaFuture<Void>> trials, Class<? extends AuthorizationException> denial) {
        return trials.entrySet().stream()
                .filter(trial -> denial.isInstance(answerTo(trial.getValue())))
                .map(Map.Entry::getKey)
                .toList();
    }

    /** A trial may fail in many ways after the right was checked, but silence shows no right. */
    private static @Nullable KafkaException answerTo(KafkaFuture<?> trial) {
        KafkaException failure = AdminCalls.failureOf(trial);
        if (failure instanceof TimeoutException || failure instanceof AuthenticationException) {
            throw failure;
        }
        return failure;
    }
}
