/** Finds bridge methods, and adapts a method or a bean into a handler. */
@Internal
@NullMarked
package dev.twinkafka.internal.listener;

import dev.twinkafka.Internal;
import org.jspecify.annotations.NullMarked;
