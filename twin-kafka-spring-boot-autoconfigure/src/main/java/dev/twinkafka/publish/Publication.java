package dev.twinkafka.publish;

import java.time.Instant;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.jspecify.annotations.Nullable;

/** A record on its way to a topic. It is immutable, so one may be kept and shared as a template. */
public interface Publication {

    /** A {@code byte[]} goes verbatim, a {@code String} or {@code UUID} as text, and anything else as JSON. */
    Publication key(@Nullable Object key);

    Publication partition(int partition);

    Publication timestamp(Instant timestamp);

    /** Adds a header, after any of the same name. Its value is converted as a key is. */
    Publication header(String name, @Nullable Object value);

    default Publication headers(Map<String, ?> headers) {
        Publication publication = this;
        for (Map.Entry<String, ?> header : headers.entrySet()) {
            publication = publication.header(header.getKey(), header.getValue());
        }
        return publication;
    }

    /** Frames the value with this subject's schema from the cluster's registry. Nothing is registered. */
    Publication subject(String subject);

    /** The subject's version: a number, or {@code latest}, which is the default. */
    Publication version(String version);

    default Publication version(int version) {
        return version(String.valueOf(version));
    }

    /** Sends the value. The future completes when the broker has acknowledged it. */
    CompletableFuture<RecordMetadata> send(@Nullable Object value);
}
