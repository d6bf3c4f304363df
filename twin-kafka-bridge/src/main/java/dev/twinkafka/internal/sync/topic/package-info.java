/** Creates target topics, and makes them follow their sources. */
@Internal
@NullMarked
package dev.twinkafka.internal.sync.topic;

import dev.twinkafka.Internal;
import org.jspecify.annotations.NullMarked;
