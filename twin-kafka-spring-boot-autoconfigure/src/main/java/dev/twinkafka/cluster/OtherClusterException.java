package dev.twinkafka.cluster;

import dev.twinkafka.Internal;
import org.apache.kafka.common.KafkaException;

/** A cluster's address now leads to another cluster than the one that the routes began with. */
@Internal
public final class OtherClusterException extends KafkaException {

    private static final long serialVersionUID = 1L;

    OtherClusterException(String message) {
        super(message);
    }
}
