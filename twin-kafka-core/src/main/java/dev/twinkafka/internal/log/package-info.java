/** Reads partitions within limits on memory, and keeps state in compacted topics. */
@Internal
@NullMarked
package dev.twinkafka.internal.log;

import dev.twinkafka.Internal;
import org.jspecify.annotations.NullMarked;
