/** Switchovers of separate application processes, under load and under faults. */
@NullMarked
package dev.twinkafka.faults.moves;

import org.jspecify.annotations.NullMarked;
