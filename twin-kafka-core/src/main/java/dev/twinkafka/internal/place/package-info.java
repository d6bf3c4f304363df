/** Where a group was put on another cluster, as that is stored. */
@Internal
@NullMarked
package dev.twinkafka.internal.place;

import dev.twinkafka.Internal;
import org.jspecify.annotations.NullMarked;
