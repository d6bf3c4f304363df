/** The little state that every instance sees, in one compacted topic on each cluster. */
@Internal
@NullMarked
package dev.twinkafka.internal.control;

import dev.twinkafka.Internal;
import org.jspecify.annotations.NullMarked;
