/** The third step: rules, handlers, schemas and headers turn a source record into target records. */
@Internal
@NullMarked
package dev.twinkafka.internal.path.transform;

import dev.twinkafka.Internal;
import org.jspecify.annotations.NullMarked;
