package dev.twinkafka.internal.cluster;

import org.apache.kafka.common.KafkaException;

/** A login lacks a right without which records would go wrong. It blocks a route until someone grants that. */
public final class MissingRightException extends KafkaException {

    private static final long serialVersionUID = 1L;

    public MissingRightException(String message) {
        super(message);
    }
}
