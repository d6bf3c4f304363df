package dev.twinkafka.internal.batches;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.Node;
import org.apache.kafka.common.TopicIdPartition;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.memory.MemoryPool;
import org.apache.kafka.common.message.InitProducerIdRequestData;
import org.apache.kafka.common.message.ProduceRequestData;
import org.apache.kafka.common.message.ProduceResponseData;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.requests.InitProducerIdRequest;
import org.apache.kafka.common.requests.InitProducerIdResponse;
import org.apache.kafka.common.requests.ProduceRequest;
import org.apache.kafka.common.requests.ProduceResponse;
import org.jspecify.annotations.Nullable;

/** Writes batches as they are. Any thread may use it. */
public final class BatchWriter implements AutoCloseable {
    /** @param offset where the batch's first record now is; -1 with an error */
    public record Answer(long offset, @Nullable KafkaException error) {}

    private final BrokerLink link;

    public BatchWriter(Map<String, Object> producerSettings, String clientId) {
        this.link = new BrokerLink(producerSettings, clientId, MemoryPool.NONE);
    }

    public Duration requestTimeout() {
        return Duration.ofMillis(link.requestTimeoutMs());
    }

    /** Asks any broker for a producer id that nobody else has. */
    public CompletableFuture<Batch.Writer> newWriter(Node broker) {
        InitProducerIdRequestData request =
                new InitProducerIdRequestData().setTransactionalId(null).setTransactionTimeoutMs(Integer.MAX_VALUE);
        return link.send(broker, new InitProducerIdRequest.Builder(request)).thenApply(response -> {
            InitProducerIdResponse answer = (InitProducerIdResponse) response.responseBody();
            answer.error().maybeThrow();
            return new Batch.Writer(answer.data().producerId(), answer.data().producerEpoch());
        });
    }

    /** Never fails as a whole: each partition has an answer. A success means that all in-sync replicas have the batch. */
    public CompletableFuture<Map<TopicIdPartition, Answer>> write(Node leader, Map<TopicIdPartition, Batch> batches) {
        return link.send(leader, request(batches, link.requestTimeoutMs())).handle((response, error) -> {
            Map<TopicIdPartition, Answer> answers = new HashMap<>();
            if (error == null) {
                read((ProduceResponse) response.responseBody(), batches.keySet(), answers);
            }
            if (answers.size() < batches.size()) {
                Answer failed = new Answer(
                        -1,
                        error == null
                                ? new KafkaException("The broker's answer left a partition out")
                                : BrokerLink.causeOf(error));
                batches.keySet().forEach(partition -> answers.putIfAbsent(partition, failed));
            }
            return answers;
        });
    }

    static ProduceRequest.Builder request(Map<TopicIdPartition, Batch> batches, int timeoutMs) {
        Map<Uuid, ProduceRequestData.TopicProduceData> topics = new LinkedHashMap<>();
        batches.forEach((partition, batch) -> topics.computeIfAbsent(
                        partition.topicId(),
                        id -> new ProduceRequestData.TopicProduceData()
                                .setName(partition.topic())
                                .setTopicId(id))
                .partitionData()
                .add(new ProduceRequestData.PartitionProduceData()
                        .setIndex(partition.partition())
                        .setRecords(batch.records())));
        ProduceRequestData data = new ProduceRequestData().setAcks((short) -1).setTimeoutMs(timeoutMs);
        data.topicData().addAll(topics.values());
        return ProduceRequest.builder(data);
    }

    /** A newer broker answers with each topic's id, and an older one with its name. */
    private static void read(
            ProduceResponse response, Set<TopicIdPartition> asked, Map<TopicIdPartition, Answer> answers) {
        Map<Object, TopicIdPartition> topics = new HashMap<>();
        for (TopicIdPartition partition : asked) {
            topics.put(partition.topicId(), partition);
            topics.put(partition.topic(), partition);
        }
        for (ProduceResponseData.TopicProduceResponse topic : response.data().responses()) {
            TopicIdPartition known = topics.getOrDefault(topic.topicId(), topics.get(topic.name()));
            for (ProduceResponseData.PartitionProduceResponse each : known == null
                    ? List.<ProduceResponseData.PartitionProduceResponse>of()
                    : topic.partitionResponses()) {
                Errors error = Errors.forCode(each.errorCode());
                TopicIdPartition partition =
                        new TopicIdPartition(requireNonNull(known).topicId(), each.index(), known.topic());
                if (asked.contains(partition)) {
                    answers.put(
                            partition,
                            error == Errors.NONE
                                    ? new Answer(each.baseOffset(), null)
                                    : new Answer(-1, error.exception()));
                }
            }
        }
    }

    public boolean closed() {
        return link.closed();
    }

    /** Once it returns, nothing more is sent, and every answer has come. */
    @Override
    public void close() {
        link.close();
    }
}
