/** Carries consumer groups' positions to the target. */
@Internal
@NullMarked
package dev.twinkafka.internal.sync.group;

import dev.twinkafka.Internal;
import org.jspecify.annotations.NullMarked;
