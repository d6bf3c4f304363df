/** Has Kafka Streams follow the active cluster. It is loaded only in an application that has Kafka Streams. */
@Internal
@NullMarked
package dev.twinkafka.internal.autoconfigure.switchover.streams;

import dev.twinkafka.Internal;
import org.jspecify.annotations.NullMarked;
