/** All that rests on Kafka's internal classes. It is for twin-kafka alone: no type in here is offered to applications. */
@NullMarked
package dev.twinkafka.internal.batches;

import org.jspecify.annotations.NullMarked;
