/** The fault suite: it breaks real brokers and bridges, and counts what reaches the target. */
@NullMarked
package dev.twinkafka.faults;

import org.jspecify.annotations.NullMarked;
