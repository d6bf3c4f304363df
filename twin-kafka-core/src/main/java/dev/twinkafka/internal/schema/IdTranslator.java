package dev.twinkafka.internal.schema;

import org.apache.kafka.common.header.Headers;

/** Carries the schemas of one route's keys or values to the target's registry. Its calls may block on a registry. */
public interface IdTranslator {

    /**
     * Returns the data with the target's schema id. The array that is passed in is not changed.
     *
     * @param headers those of the outgoing record; a schema id among them is rewritten
     */
    byte[] translate(String sourceTopic, String targetTopic, Headers headers, byte[] data);
}
