package dev.twinkafka.internal.cluster;

import org.apache.kafka.common.KafkaException;

/** A cluster's address now leads to another cluster than the one that the routes began with. */
public final class OtherClusterException extends KafkaException {

    private static final long serialVersionUID = 1L;

    OtherClusterException(String message) {
        super(message);
    }
}
