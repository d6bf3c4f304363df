/** Has Spring Cloud Stream's Kafka binders follow the active cluster. It is loaded only in an application that has one. */
@Internal
@NullMarked
package dev.twinkafka.internal.autoconfigure.switchover.binder;

import dev.twinkafka.Internal;
import org.jspecify.annotations.NullMarked;
