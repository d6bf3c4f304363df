/** Continues a record's trace across a bridge. */
@Internal
@NullMarked
package dev.twinkafka.internal.tracing;

import dev.twinkafka.Internal;
import org.jspecify.annotations.NullMarked;
