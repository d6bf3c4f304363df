/** Checks each declared bridge, and makes a route of it. */
@Internal
@NullMarked
package dev.twinkafka.internal.autoconfigure.route;

import dev.twinkafka.Internal;
import org.jspecify.annotations.NullMarked;
