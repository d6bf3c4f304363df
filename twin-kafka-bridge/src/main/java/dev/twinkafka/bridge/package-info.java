/** Watching and steering an application's bridges. */
@NullMarked
package dev.twinkafka.bridge;

import org.jspecify.annotations.NullMarked;
