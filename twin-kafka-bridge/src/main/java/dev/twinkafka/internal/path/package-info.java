/** A partition's way to the target: intake, buffer, transform, delivery. */
@Internal
@NullMarked
package dev.twinkafka.internal.path;

import dev.twinkafka.Internal;
import org.jspecify.annotations.NullMarked;
