/** What follows the records: provenance, topic shape, group positions and verification. */
@NullMarked
package dev.twinkafka.mirror;

import org.jspecify.annotations.NullMarked;
