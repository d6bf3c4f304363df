package dev.twinkafka.internal.cluster.admin;

import static dev.twinkafka.internal.cluster.admin.AdminCalls.READ_TIMEOUT_MS;
import static java.util.Objects.requireNonNull;

import dev.twinkafka.internal.support.Printable;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.DescribeProducersOptions;
import org.apache.kafka.clients.admin.DescribeProducersResult;
import org.apache.kafka.clients.admin.FenceProducersOptions;
import org.apache.kafka.clients.admin.ListTransactionsOptions;
import org.apache.kafka.clients.admin.ProducerState;
import org.apache.kafka.clients.admin.TransactionListing;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.TopicPartition;

/** Every request about producers and their transactions, each with a deadline. */
public final class ProducerCalls {

    private static final int FENCE_TIMEOUT_MS = 10_000;

    private final AdminCalls admin;

    ProducerCalls(AdminCalls admin) {
        this.admin = admin;
    }

    /** The producers that each partition's leader remembers. */
    public Answers<TopicPartition, List<ProducerState>> of(Collection<TopicPartition> partitions) {
        DescribeProducersResult result =
                admin.client().describeProducers(partitions, new DescribeProducersOptions().timeoutMs(READ_TIMEOUT_MS));
        return Answers.of(
                partitions.stream().collect(Collectors.toMap(Function.identity(), result::partitionResult)),
                DescribeProducersResult.PartitionProducerState::activeProducers);
    }

    /** The broker aborts each one's open transaction and refuses it from then on. */
    public void fence(Set<String> transactionalIds) {
        if (!transactionalIds.isEmpty()) {
            AdminCalls.get(admin.client()
                    .fenceProducers(transactionalIds, new FenceProducersOptions().timeoutMs(FENCE_TIMEOUT_MS))
                    .all());
        }
    }

    /** A sentence for each partition in which a transaction that began below the given end is still open. */
    public Map<TopicPartition, String> openTransactions(Map<TopicPartition, Long> ends) {
        Map<TopicPartition, Long> held = admin.stableEnds(ends.keySet()).all();
        held.entrySet().removeIf(stable -> stable.getValue() >= requireNonNull(ends.get(stable.getKey())));
        Map<TopicPartition, String> sentences = new HashMap<>();
        held.forEach((partition, offset) -> sentences.put(
                partition,
                partition + " has an open transaction from offset " + offset + producerOf(partition, offset)
                        + ", and nothing behind it can be read until it is committed or aborted"));
        return sentences;
    }

    /** As much as the login may be told. */
    private String producerOf(TopicPartition partition, long offset) {
        return of(List.of(partition)).found().getOrDefault(partition, List.of()).stream()
                .filter(producer -> producer.currentTransactionStartOffset().orElse(-1) == offset)
                .map(producer -> " (producer " + producer.producerId() + transactionalIdOf(producer.producerId()) + ")")
                .findFirst()
                .orElse("");
    }

    private String transactionalIdOf(long producerId) {
        KafkaFuture<Collection<TransactionListing>> listed = admin.client()
                .listTransactions(new ListTransactionsOptions()
                        .filterProducerIds(List.of(producerId))
                        .timeoutMs(READ_TIMEOUT_MS))
                .all();
        return AdminCalls.failureOf(listed) != null
                ? ""
                : AdminCalls.get(listed).stream()
                        .map(listing -> ", transactional id " + Printable.quoted(listing.transactionalId()))
                        .findFirst()
                        .orElse("");
    }
}
