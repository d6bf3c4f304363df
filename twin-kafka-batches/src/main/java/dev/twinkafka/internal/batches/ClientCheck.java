package dev.twinkafka.internal.batches;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.clients.CommonClientConfigs;
import org.apache.kafka.clients.FetchSessionHandler;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.common.TopicIdPartition;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.compress.Compression;
import org.apache.kafka.common.memory.MemoryPool;
import org.apache.kafka.common.message.FetchResponseData;
import org.apache.kafka.common.message.ProduceResponseData;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.apache.kafka.common.record.internal.SimpleRecord;
import org.apache.kafka.common.requests.FetchResponse;
import org.apache.kafka.common.utils.internals.LogContext;

/** Tries each of Kafka's internal classes that this module uses, with no broker. */
public final class ClientCheck {
    private ClientCheck() {}

    /** @throws LinkageError if the application's kafka-clients has other ones */
    public static void run() {
        new BrokerLink(
                        Map.of(CommonClientConfigs.BOOTSTRAP_SERVERS_CONFIG, "unused:1"),
                        "twin-kafka-check",
                        MemoryPool.NONE)
                .close();
        TopicIdPartition partition = new TopicIdPartition(Uuid.ONE_UUID, 0, "check");
        Batch batch = Batch.in(MemoryRecords.withRecords(Compression.NONE, new SimpleRecord(0, new byte[1]))
                        .buffer())
                .get(0);
        batch.firstRecordHas("none", Integer.MAX_VALUE);
        batch.expandsPast(0);
        if (new BatchRewriter(Map.of(ProducerConfig.COMPRESSION_TYPE_CONFIG, "gzip"), List.of(), Integer.MAX_VALUE)
                        .rewrite(List.of(batch), 0, 1_000, null)
                == null) {
            throw new LinkageError("A batch cannot be rewritten");
        }
        BatchWriter.request(Map.of(partition, batch), 0).build();
        FetchResponse.recordsOrFail(new FetchResponseData.PartitionData());
        new FetchSessionHandler(new LogContext(), 0).newBuilder().build();
        new ProduceResponseData.TopicProduceResponse().topicId();
        BatchReader.Limits limits = new BatchReader.Limits(1, 1, 0);
        BatchReader.request(
                        Map.of(
                                partition.topicPartition(),
                                BatchReader.dataOf(new BatchReader.Position(partition, 0, Optional.empty()), limits)),
                        limits)
                .build();
    }
}
