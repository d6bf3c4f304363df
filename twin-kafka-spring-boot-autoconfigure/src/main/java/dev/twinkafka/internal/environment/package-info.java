/** Reads settings from Spring's environment, and from the files that it names. */
@Internal
@NullMarked
package dev.twinkafka.internal.environment;

import dev.twinkafka.Internal;
import org.jspecify.annotations.NullMarked;
