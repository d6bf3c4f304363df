/** A route's errors, notices and meters. */
@Internal
@NullMarked
package dev.twinkafka.internal.status;

import dev.twinkafka.Internal;
import org.jspecify.annotations.NullMarked;
