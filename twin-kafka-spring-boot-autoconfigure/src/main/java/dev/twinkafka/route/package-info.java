/** A route and its parts as immutable values: selection, rules and templates. Nothing here does I/O. */
@NullMarked
package dev.twinkafka.route;

import org.jspecify.annotations.NullMarked;
