/** Sends a route's dead letters through it again. */
@Internal
@NullMarked
package dev.twinkafka.internal.runtime.replay;

import dev.twinkafka.Internal;
import org.jspecify.annotations.NullMarked;
