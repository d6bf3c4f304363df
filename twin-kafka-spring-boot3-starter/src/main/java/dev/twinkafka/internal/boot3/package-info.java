/** Stands in for what only Spring Boot 4 and the client of Kafka 4 have. */
@Internal
@NullMarked
package dev.twinkafka.internal.boot3;

import dev.twinkafka.Internal;
import org.jspecify.annotations.NullMarked;
