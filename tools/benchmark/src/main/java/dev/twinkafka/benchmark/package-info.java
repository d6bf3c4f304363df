/** Measures twin-kafka beside its alternatives, on two real brokers. */
@NullMarked
package dev.twinkafka.benchmark;

import org.jspecify.annotations.NullMarked;
