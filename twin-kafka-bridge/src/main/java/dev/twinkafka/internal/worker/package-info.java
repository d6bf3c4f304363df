/** A route's consumer threads. Each joins the group, positions its partitions, advances them and commits. */
@Internal
@NullMarked
package dev.twinkafka.internal.worker;

import dev.twinkafka.Internal;
import org.jspecify.annotations.NullMarked;
