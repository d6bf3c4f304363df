/** Moves a drawn estate from an old cluster to a new one, through faults and mistakes. */
@NullMarked
package dev.twinkafka.migrations;

import org.jspecify.annotations.NullMarked;
