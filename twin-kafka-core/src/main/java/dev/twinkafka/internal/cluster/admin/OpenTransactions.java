package dev.twinkafka.internal.cluster.admin;

import static java.util.Objects.requireNonNull;

import dev.twinkafka.internal.support.Printable;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.DescribeProducersOptions;
import org.apache.kafka.clients.admin.DescribeProducersResult;
import org.apache.kafka.clients.admin.ListTransactionsOptions;
import org.apache.kafka.clients.admin.TransactionListing;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.TopicPartition;

/** Finds the transactions that keep committed readers from the ends of partitions. */
public final class OpenTransactions {

    private OpenTransactions() {}

    /** A sentence for each partition in which a transaction that began below the given end is still open. */
    public static Map<TopicPartition, String> before(AdminCalls admin, Map<TopicPartition, Long> ends) {
        Map<TopicPartition, Long> held = admin.stableEnds(ends.keySet()).all();
        held.entrySet().removeIf(stable -> stable.getValue() >= requireNonNull(ends.get(stable.getKey())));
        Map<TopicPartition, String> sentences = new HashMap<>();
        held.forEach((partition, offset) -> sentences.put(
                partition,
                partition + " has an open transaction from offset " + offset + producerOf(admin, partition, offset)
                        + ", and nothing behind it can be read until it is committed or aborted"));
        return sentences;
    }

    /** As much as the login may be told. */
    private static String producerOf(AdminCalls admin, TopicPartition partition, long offset) {
        KafkaFuture<DescribeProducersResult.PartitionProducerState> producers = admin.client()
                .describeProducers(
                        List.of(partition), new DescribeProducersOptions().timeoutMs(AdminCalls.READ_TIMEOUT_MS))
                .partitionResult(partition);
        return AdminCalls.failureOf(producers) != null
                ? ""
                : AdminCalls.get(producers).activeProducers().stream()
                        .filter(producer ->
                                producer.currentTransactionStartOffset().orElse(-1) == offset)
                        .map(producer -> " (producer " + producer.producerId()
                                + transactionalIdOf(admin, producer.producerId()) + ")")
                        .findFirst()
                        .orElse("");
    }

    private static String transactionalIdOf(AdminCalls admin, long producerId) {
        KafkaFuture<Collection<TransactionListing>> listed = admin.client()
                .listTransactions(new ListTransactionsOptions()
                        .filterProducerIds(List.of(producerId))
                        .timeoutMs(AdminCalls.READ_TIMEOUT_MS))
                .all();
        return AdminCalls.failureOf(listed) != null
                ? ""
                : AdminCalls.get(listed).stream()
                        .map(listing -> ", transactional id " + Printable.quoted(listing.transactionalId()))
                        .findFirst()
                        .orElse("");
    }
}
