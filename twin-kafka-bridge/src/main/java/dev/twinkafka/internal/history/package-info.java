/** Copies that were made before a route began: by MirrorMaker 2, or by the route the other way. */
@Internal
@NullMarked
package dev.twinkafka.internal.history;

import dev.twinkafka.Internal;
import org.jspecify.annotations.NullMarked;
