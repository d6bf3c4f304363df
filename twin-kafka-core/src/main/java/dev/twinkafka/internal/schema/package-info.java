/** What routes and publishers need of the schema registries. */
@Internal
@NullMarked
package dev.twinkafka.internal.schema;

import dev.twinkafka.Internal;
import org.jspecify.annotations.NullMarked;
