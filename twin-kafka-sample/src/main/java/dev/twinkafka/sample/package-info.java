/** An order service whose system of record lives on another Kafka cluster. */
@NullMarked
package dev.twinkafka.sample;

import org.jspecify.annotations.NullMarked;
