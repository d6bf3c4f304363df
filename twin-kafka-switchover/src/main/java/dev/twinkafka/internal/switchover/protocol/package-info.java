/** The switchover's records and decisions. Nothing here does I/O or reads a clock. */
@Internal
@NullMarked
package dev.twinkafka.internal.switchover.protocol;

import dev.twinkafka.Internal;
import org.jspecify.annotations.NullMarked;
