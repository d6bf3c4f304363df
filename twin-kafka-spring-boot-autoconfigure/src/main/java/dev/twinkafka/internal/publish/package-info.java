/** The publisher of one cluster. */
@Internal
@NullMarked
package dev.twinkafka.internal.publish;

import dev.twinkafka.Internal;
import org.jspecify.annotations.NullMarked;
