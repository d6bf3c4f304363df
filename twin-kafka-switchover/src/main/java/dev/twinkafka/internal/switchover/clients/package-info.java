/** The producers, consumers and factories that follow the active cluster. */
@Internal
@NullMarked
package dev.twinkafka.internal.switchover.clients;

import dev.twinkafka.Internal;
import org.jspecify.annotations.NullMarked;
