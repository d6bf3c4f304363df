/** Compares a topic with its copy. */
@Internal
@NullMarked
package dev.twinkafka.internal.operations.verify;

import dev.twinkafka.Internal;
import org.jspecify.annotations.NullMarked;
