package dev.twinkafka.autoconfigure;

import org.springframework.boot.autoconfigure.AutoConfiguration;

/** A schema registry client for each cluster that has a registry. */
@AutoConfiguration
public final class SchemaRegistryAutoConfiguration {}
