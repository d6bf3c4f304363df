/** Carries schemas from one registry to the other, and rewrites the ids in records. */
@Internal
@NullMarked
package dev.twinkafka.internal.schema.translate;

import dev.twinkafka.Internal;
import org.jspecify.annotations.NullMarked;
