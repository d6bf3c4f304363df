/** How a record names its schema, and how a schema names its subject. */
@Internal
@NullMarked
package dev.twinkafka.internal.schema.wire;

import dev.twinkafka.Internal;
import org.jspecify.annotations.NullMarked;
