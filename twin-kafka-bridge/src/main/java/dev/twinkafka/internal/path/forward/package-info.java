/** The way of whole compressed batches to the target, beside the record path. It needs the module twin-kafka-batches. */
@Internal
@NullMarked
package dev.twinkafka.internal.path.forward;

import dev.twinkafka.Internal;
import org.jspecify.annotations.NullMarked;
