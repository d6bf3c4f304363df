/** A route and its parts as immutable values: selection, rules and templates. Nothing here does I/O. */
@Internal
@NullMarked
package dev.twinkafka.internal.route;

import dev.twinkafka.Internal;
import org.jspecify.annotations.NullMarked;
