package dev.twinkafka.internal.batches;

import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import org.apache.kafka.clients.ClientResponse;
import org.apache.kafka.clients.FetchSessionHandler;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.Node;
import org.apache.kafka.common.TopicIdPartition;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.CorruptRecordException;
import org.apache.kafka.common.errors.OffsetOutOfRangeException;
import org.apache.kafka.common.message.FetchResponseData;
import org.apache.kafka.common.protocol.ApiKeys;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.apache.kafka.common.requests.FetchRequest;
import org.apache.kafka.common.requests.FetchResponse;
import org.apache.kafka.common.utils.internals.LogContext;
import org.jspecify.annotations.Nullable;

/** Fetches batches without decoding them. One thread uses it, with one fetch at a time for each broker. */
public final class BatchReader implements AutoCloseable {
    /** The first version of the request that names a topic by its id. */
    private static final short BY_TOPIC_ID = 13;

    /** @param leaderEpoch that of the record before the offset; the broker checks that its log still leads there */
    public record Position(TopicIdPartition partition, long offset, Optional<Integer> leaderEpoch) {}

    /**
     * The first batch may begin before the position, or after it. With an error there are none.
     *
     * @param end how far the partition can be read; -1 with an error
     */
    public record Fetched(
            List<Batch> batches, long end, @Nullable KafkaException error) {}

    /** How much to ask for, and how long a broker may wait for it. */
    public record Limits(int bytes, int partitionBytes, int waitMs) {}

    private final AnswerMemory memory = new AnswerMemory(4);
    private final BrokerLink link;
    private final IsolationLevel isolation;
    private final Map<Node, FetchSessionHandler> sessions = new HashMap<>();

    /** With {@code READ_COMMITTED} it stops before an open transaction. Aborted batches and markers come like any other. */
    public BatchReader(Map<String, Object> consumerSettings, String clientId, IsolationLevel isolation) {
        this.link = new BrokerLink(consumerSettings, clientId, memory);
        this.isolation = isolation;
    }

    /** Never fails as a whole. A position with nothing new may be left out. */
    public CompletableFuture<Map<Position, Fetched>> fetch(Node leader, List<Position> positions, Limits limits) {
        FetchSessionHandler session = sessions.computeIfAbsent(
                leader,
                key -> new FetchSessionHandler(
                        new LogContext("[Batches clientId=" + link.clientId() + "] "), leader.id()));
        FetchSessionHandler.Builder wanted = session.newBuilder();
        positions.forEach(position -> wanted.add(position.partition().topicPartition(), dataOf(position, limits)));
        FetchSessionHandler.FetchRequestData data = wanted.build();
        FetchRequest.Builder request = request(data.toSend(), limits)
                .isolationLevel(isolation)
                .metadata(data.metadata())
                .removed(data.toForget())
                .replaced(data.toReplace());
        return link.send(leader, request)
                .thenApply(response -> read(session, response, positions))
                .exceptionally(error -> {
                    session.handleError(error);
                    Fetched failed = new Fetched(List.of(), -1, BrokerLink.causeOf(error));
                    return positions.stream().collect(Collectors.toMap(position -> position, position -> failed));
                });
    }

    static FetchRequest.PartitionData dataOf(Position position, Limits limits) {
        return new FetchRequest.PartitionData(
                position.partition().topicId(),
                position.offset(),
                FetchRequest.INVALID_LOG_START_OFFSET,
                limits.partitionBytes(),
                Optional.empty(),
                position.leaderEpoch());
    }

    static FetchRequest.Builder request(Map<TopicPartition, FetchRequest.PartitionData> partitions, Limits limits) {
        return new FetchRequest.Builder(
                        BY_TOPIC_ID,
                        ApiKeys.FETCH.latestVersion(),
                        FetchRequest.CONSUMER_REPLICA_ID,
                        -1,
                        limits.waitMs(),
                        1,
                        partitions)
                .setMaxBytes(limits.bytes());
    }

    private static Map<Position, Fetched> read(
            FetchSessionHandler session, ClientResponse response, List<Position> positions) {
        FetchResponse body = (FetchResponse) response.responseBody();
        short version = response.requestHeader().apiVersion();
        if (!session.handleResponse(body, version)) {
            // The broker has dropped the session, and the next fetch begins a new one.
            if (body.error() == Errors.FETCH_SESSION_ID_NOT_FOUND
                    || body.error() == Errors.INVALID_FETCH_SESSION_EPOCH
                    || body.throttleTimeMs() > 0) {
                return Map.of();
            }
            throw new KafkaException(
                    "The broker's answer does not fit the fetch", body.error().exception());
        }
        Map<TopicPartition, FetchResponseData.PartitionData> answers =
                body.responseData(session.sessionTopicNames(), version);
        Map<Position, Fetched> fetched = new HashMap<>();
        for (Position position : positions) {
            FetchResponseData.PartitionData answer =
                    answers.get(position.partition().topicPartition());
            if (answer != null) {
                fetched.put(position, read(position, answer));
            }
        }
        return fetched;
    }

    private static Fetched read(Position position, FetchResponseData.PartitionData answer) {
        try {
            Errors.forCode(answer.errorCode()).maybeThrow();
            if (FetchResponse.isDivergingEpoch(answer)) {
                throw new OffsetOutOfRangeException("The log no longer leads to offset " + position.offset());
            }
            ByteBuffer log = ((MemoryRecords) FetchResponse.recordsOrFail(answer)).buffer();
            List<Batch> batches = Batch.in(log);
            if (batches.isEmpty() && log.hasRemaining()) {
                throw new CorruptRecordException(
                        "The answer for offset " + position.offset() + " holds no whole batch");
            }
            return new Fetched(batches, answer.lastStableOffset(), null);
        } catch (KafkaException e) {
            return new Fetched(List.of(), -1, e);
        }
    }

    /** Takes back a {@link Batch#memory}, for a later answer. None of its batches may be used again, or be on its way. */
    public void recycle(byte[] array) {
        memory.recycle(array);
    }

    public boolean closed() {
        return link.closed();
    }

    @Override
    public void close() {
        link.close();
    }
}
