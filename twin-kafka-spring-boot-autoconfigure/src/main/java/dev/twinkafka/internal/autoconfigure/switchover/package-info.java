/** Has Spring Kafka's factories and containers follow the active cluster, and refuses those that cannot. */
@Internal
@NullMarked
package dev.twinkafka.internal.autoconfigure.switchover;

import dev.twinkafka.Internal;
import org.jspecify.annotations.NullMarked;
