/** A wrong setting, and the secrets in right ones. */
@Internal
@NullMarked
package dev.twinkafka.internal.config;

import dev.twinkafka.Internal;
import org.jspecify.annotations.NullMarked;
