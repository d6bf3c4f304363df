package dev.twinkafka.internal.cluster;

import org.apache.kafka.common.KafkaException;

/** Something wanted a client of a cluster that is retired. */
public final class RetiredClusterException extends KafkaException {

    private static final long serialVersionUID = 1L;

    public RetiredClusterException(String reason) {
        super(reason);
    }
}
