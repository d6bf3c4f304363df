/** What a route knows of its source and target topics, and a reader of their records. */
@Internal
@NullMarked
package dev.twinkafka.internal.topic;

import dev.twinkafka.Internal;
import org.jspecify.annotations.NullMarked;
