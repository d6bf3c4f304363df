/** The coordinator's side of a switchover: its checks, and the work between the steps. */
@Internal
@NullMarked
package dev.twinkafka.internal.operations.move;

import dev.twinkafka.Internal;
import org.jspecify.annotations.NullMarked;
