/** One instance's part in a switchover: it follows the control topics, and stops and starts its clients. */
@Internal
@NullMarked
package dev.twinkafka.internal.switchover;

import dev.twinkafka.Internal;
import org.jspecify.annotations.NullMarked;
