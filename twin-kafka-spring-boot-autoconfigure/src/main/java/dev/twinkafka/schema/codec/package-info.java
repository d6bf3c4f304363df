/** Decodes and encodes Avro and JSON Schema values. The library for each is loaded only when a schema needs it. */
@NullMarked
package dev.twinkafka.schema.codec;

import org.jspecify.annotations.NullMarked;
