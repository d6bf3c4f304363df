/** Wires each cluster's Spring Kafka beans, and keeps them apart. */
@Internal
@NullMarked
package dev.twinkafka.internal.autoconfigure.cluster;

import dev.twinkafka.Internal;
import org.jspecify.annotations.NullMarked;
