/** Runs a route: poll, send, acknowledge, commit, retry and dead-letter. */
@NullMarked
package dev.twinkafka.bridge;

import org.jspecify.annotations.NullMarked;
