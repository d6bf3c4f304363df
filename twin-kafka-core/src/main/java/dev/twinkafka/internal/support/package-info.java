/** Small tools that several packages use. */
@Internal
@NullMarked
package dev.twinkafka.internal.support;

import dev.twinkafka.Internal;
import org.jspecify.annotations.NullMarked;
