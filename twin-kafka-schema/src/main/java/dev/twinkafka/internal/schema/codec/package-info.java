/** Decodes and encodes Avro and JSON Schema values. The library for each is loaded only when a schema needs it. */
@Internal
@NullMarked
package dev.twinkafka.internal.schema.codec;

import dev.twinkafka.Internal;
import org.jspecify.annotations.NullMarked;
