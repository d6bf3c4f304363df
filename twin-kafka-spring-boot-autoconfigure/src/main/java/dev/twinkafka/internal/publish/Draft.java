package dev.twinkafka.internal.publish;

import dev.twinkafka.publish.Publication;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.internals.RecordHeader;
import org.jspecify.annotations.Nullable;
import org.springframework.util.Assert;

/** Everything about a record but its value. */
public record Draft(
        Sink publisher,
        String topic,
        byte @Nullable [] keyBytes,
        @Nullable Integer partitionNumber,
        @Nullable Long epochMillis,
        List<Header> headerList,
        @Nullable String subjectName,
        @Nullable String subjectVersion)
        implements Publication {

    /** Where a finished record goes. */
    public interface Sink {
        CompletableFuture<RecordMetadata> publish(Draft draft, @Nullable Object value);

        byte @Nullable [] bytes(@Nullable Object value);
    }

    public static Draft of(Sink publisher, String topic) {
        Assert.hasText(topic, "A record needs a topic.");
        return new Draft(publisher, topic, null, null, null, List.of(), null, null);
    }

    @Override
    public Publication key(@Nullable Object key) {
        return new Draft(
                publisher,
                topic,
                publisher.bytes(key),
                partitionNumber,
                epochMillis,
                headerList,
                subjectName,
                subjectVersion);
    }

    @Override
    public Publication partition(int partition) {
        return new Draft(publisher, topic, keyBytes, partition, epochMillis, headerList, subjectName, subjectVersion);
    }

    @Override
    public Publication timestamp(Instant timestamp) {
        return new Draft(
                publisher,
                topic,
                keyBytes,
                partitionNumber,
                timestamp.toEpochMilli(),
                headerList,
                subjectName,
                subjectVersion);
    }

    @Override
    public Publication header(String name, @Nullable Object value) {
        List<Header> headers = new ArrayList<>(headerList);
        headers.add(new RecordHeader(name, publisher.bytes(value)));
        return new Draft(
                publisher, topic, keyBytes, partitionNumber, epochMillis, headers, subjectName, subjectVersion);
    }

    @Override
    public Publication subject(String subject) {
        return new Draft(publisher, topic, keyBytes, partitionNumber, epochMillis, headerList, subject, subjectVersion);
    }

    @Override
    public Publication version(String version) {
        return new Draft(publisher, topic, keyBytes, partitionNumber, epochMillis, headerList, subjectName, version);
    }

    @Override
    public CompletableFuture<RecordMetadata> send(@Nullable Object value) {
        return publisher.publish(this, value);
    }
}
