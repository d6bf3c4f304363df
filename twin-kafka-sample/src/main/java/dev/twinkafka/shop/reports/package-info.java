/** A service on Kafka Streams. */
@NullMarked
package dev.twinkafka.shop.reports;

import org.jspecify.annotations.NullMarked;
