package dev.twinkafka.faults.lab;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ListTopicsOptions;
import org.apache.kafka.clients.admin.NewPartitionReassignment;
import org.apache.kafka.common.ElectionType;
import org.apache.kafka.common.Node;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.TopicPartitionInfo;

/** What an operator does to the replicas of a cluster. */
public record Replicas(Admin admin) {

    private static final Duration PATIENCE = Duration.ofMinutes(3);

    /** Has each partition's next replica take the lead. */
    public void moveLeaders() {
        moveLeaders(partition -> true);
    }

    public void moveLeaders(Predicate<TopicPartition> chosen) {
        Map<TopicPartition, Optional<NewPartitionReassignment>> moves = new HashMap<>();
        partitions().forEach((partition, info) -> {
            List<Integer> replicas = info.replicas().stream().map(Node::id).collect(Collectors.toList());
            Collections.rotate(replicas, 1);
            moves.put(partition, Optional.of(new NewPartitionReassignment(replicas)));
        });
        moves.keySet().removeIf(chosen.negate());
        Time.result(admin.alterPartitionReassignments(moves).all());
        Time.result(admin.electLeaders(ElectionType.PREFERRED, moves.keySet()).partitions());
    }

    /** Makes a replica the leader although it is behind. That works once the controller has given up on the others. */
    public void electUnclean(List<TopicPartition> chosen, int replica) {
        if (!Time.within(PATIENCE, () -> {
            Time.pause(Duration.ofMillis(500));
            Time.result(
                    admin.electLeaders(ElectionType.UNCLEAN, Set.copyOf(chosen)).partitions());
            Map<TopicPartition, TopicPartitionInfo> all = partitions();
            return chosen.stream()
                    .map(partition -> requireNonNull(all.get(partition)).leader())
                    .allMatch(leader -> leader != null && leader.id() == replica);
        })) {
            throw new IllegalStateException("No leader is elected.");
        }
    }

    public void awaitInSync() {
        if (!Time.within(PATIENCE, () -> {
            Time.pause(Duration.ofMillis(500));
            return partitions().values().stream()
                    .allMatch(info -> info.isr().size() == info.replicas().size());
        })) {
            throw new IllegalStateException("The replicas do not catch up.");
        }
    }

    private Map<TopicPartition, TopicPartitionInfo> partitions() {
        Set<String> names = Time.result(
                admin.listTopics(new ListTopicsOptions().listInternal(true)).names());
        Map<TopicPartition, TopicPartitionInfo> partitions = new HashMap<>();
        Time.result(admin.describeTopics(names).allTopicNames())
                .forEach((name, topic) -> topic.partitions()
                        .forEach(info -> partitions.put(new TopicPartition(name, info.partition()), info)));
        return partitions;
    }
}
