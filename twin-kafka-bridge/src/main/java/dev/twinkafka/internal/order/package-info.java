/** An operator's orders to a route, as the control topic holds them. */
@Internal
@NullMarked
package dev.twinkafka.internal.order;

import dev.twinkafka.Internal;
import org.jspecify.annotations.NullMarked;
