/** The keys under {@code twin-kafka}, and what is said of a wrong one. */
@Internal
@NullMarked
package dev.twinkafka.internal.autoconfigure.properties;

import dev.twinkafka.Internal;
import org.jspecify.annotations.NullMarked;
