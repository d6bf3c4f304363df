/** What is wrong, as values that can be compared and merged. */
@Internal
@NullMarked
package dev.twinkafka.internal.problem;

import dev.twinkafka.Internal;
import org.jspecify.annotations.NullMarked;
