/** The first step: polls the source, as far as memory allows. */
@Internal
@NullMarked
package dev.twinkafka.internal.path.intake;

import dev.twinkafka.Internal;
import org.jspecify.annotations.NullMarked;
