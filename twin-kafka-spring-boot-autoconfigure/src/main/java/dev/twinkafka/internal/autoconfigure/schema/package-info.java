/** Wires each cluster's schema registry. */
@Internal
@NullMarked
package dev.twinkafka.internal.autoconfigure.schema;

import dev.twinkafka.Internal;
import org.jspecify.annotations.NullMarked;
