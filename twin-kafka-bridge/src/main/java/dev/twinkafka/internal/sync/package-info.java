/** The periodic jobs that follow a route's records: source topics, target topics, lag and groups. */
@Internal
@NullMarked
package dev.twinkafka.internal.sync;

import dev.twinkafka.Internal;
import org.jspecify.annotations.NullMarked;
