/** What a route knows of its source and target topics, and of the copies in them. */
@Internal
@NullMarked
package dev.twinkafka.internal.topic;

import dev.twinkafka.Internal;
import org.jspecify.annotations.NullMarked;
