/** Moving running applications between two clusters. */
@NullMarked
package dev.twinkafka.switchover;

import org.jspecify.annotations.NullMarked;
