/** Carries schemas from one registry to the other, and rewrites the ids in records. */
@NullMarked
package dev.twinkafka.schema.translate;

import org.jspecify.annotations.NullMarked;
