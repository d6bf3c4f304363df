/** The Kafka clients that twin-kafka owns, with their logs and meters, and the probe. */
@Internal
@NullMarked
package dev.twinkafka.internal.cluster.client;

import dev.twinkafka.Internal;
import org.jspecify.annotations.NullMarked;
