/** Bridges in code. */
@NullMarked
package dev.twinkafka.listener;

import org.jspecify.annotations.NullMarked;
