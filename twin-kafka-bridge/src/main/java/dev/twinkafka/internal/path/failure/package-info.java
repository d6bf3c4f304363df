/** Where a record goes that fails a step: a retry, the dead-letter topic, a skip or a block. */
@Internal
@NullMarked
package dev.twinkafka.internal.path.failure;

import dev.twinkafka.Internal;
import org.jspecify.annotations.NullMarked;
