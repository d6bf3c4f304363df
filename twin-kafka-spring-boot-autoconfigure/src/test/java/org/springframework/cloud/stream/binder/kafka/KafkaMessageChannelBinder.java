package org.springframework.cloud.stream.binder.kafka;

/** Stands in for the class by which the Kafka binder is recognised. */
public class KafkaMessageChannelBinder {}
