/** A Kafka cluster as the library sees it. */
@Internal
@NullMarked
package dev.twinkafka.internal.cluster;

import dev.twinkafka.Internal;
import org.jspecify.annotations.NullMarked;
