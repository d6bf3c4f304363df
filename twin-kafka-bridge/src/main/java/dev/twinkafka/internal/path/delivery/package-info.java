/** The last step: writes to the target, at least once or exactly once. */
@Internal
@NullMarked
package dev.twinkafka.internal.path.delivery;

import dev.twinkafka.Internal;
import org.jspecify.annotations.NullMarked;
