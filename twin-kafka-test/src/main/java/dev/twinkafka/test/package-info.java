/** Real local Kafka clusters and schema registries, for tests and for local development. */
@NullMarked
package dev.twinkafka.test;

import org.jspecify.annotations.NullMarked;
