package dev.twinkafka.autoconfigure;

import org.springframework.boot.autoconfigure.AutoConfiguration;

/** A publisher for each cluster. */
@AutoConfiguration
public final class KafkaPublisherAutoConfiguration {}
