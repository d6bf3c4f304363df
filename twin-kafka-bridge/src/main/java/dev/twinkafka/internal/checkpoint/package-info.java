/** The stored positions: the note on a committed offset, and exactly-once checkpoints. */
@Internal
@NullMarked
package dev.twinkafka.internal.checkpoint;

import dev.twinkafka.Internal;
import org.jspecify.annotations.NullMarked;
