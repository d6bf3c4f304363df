/** A cluster whose clients follow the application's Spring Kafka factories, and those factories. */
@Internal
@NullMarked
package dev.twinkafka.internal.factories;

import dev.twinkafka.Internal;
import org.jspecify.annotations.NullMarked;
