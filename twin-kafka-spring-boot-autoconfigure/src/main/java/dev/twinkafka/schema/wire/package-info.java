/** How a record names its schema, and how a schema names its subject. */
@NullMarked
package dev.twinkafka.schema.wire;

import org.jspecify.annotations.NullMarked;
