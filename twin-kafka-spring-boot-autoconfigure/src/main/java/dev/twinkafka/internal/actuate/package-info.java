/** Health indicators and the bridges endpoint. */
@Internal
@NullMarked
package dev.twinkafka.internal.actuate;

import dev.twinkafka.Internal;
import org.jspecify.annotations.NullMarked;
