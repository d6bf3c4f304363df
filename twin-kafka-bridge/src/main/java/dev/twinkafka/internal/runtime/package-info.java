/** Starts and stops routes, and runs their periodic jobs. */
@Internal
@NullMarked
package dev.twinkafka.internal.runtime;

import dev.twinkafka.Internal;
import org.jspecify.annotations.NullMarked;
