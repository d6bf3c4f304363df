/** Admin requests, and what they answer. */
@Internal
@NullMarked
package dev.twinkafka.internal.cluster.admin;

import dev.twinkafka.Internal;
import org.jspecify.annotations.NullMarked;
