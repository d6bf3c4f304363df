/** Plan, catch-up and verify. Each returns data, which the runner presents. */
@Internal
@NullMarked
package dev.twinkafka.internal.operations;

import dev.twinkafka.Internal;
import org.jspecify.annotations.NullMarked;
