/** Judges records and lights from journals and the clusters' logs. It uses the JDK and Kafka's clients, and nothing of the product. */
@NullMarked
package dev.twinkafka.migrations.witness;

import org.jspecify.annotations.NullMarked;
