/** The second step: holds each partition's records in order, and knows which offset may be committed. */
@Internal
@NullMarked
package dev.twinkafka.internal.path.buffer;

import dev.twinkafka.Internal;
import org.jspecify.annotations.NullMarked;
