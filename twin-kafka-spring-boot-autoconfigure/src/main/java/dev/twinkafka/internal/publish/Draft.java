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

/** Everything about a record but its value. */
public record Draft(
        ClusterPublisher publisher,
        String topic,
        byte @Nullable [] keyBytes,
        @Nullable Integer partitionNumber,
        @Nullable Long epochMillis,
        List<Header> headerList,
        @Nullable String subjectName,
        @Nullable String subjectVersion)
        implements Publication {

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
