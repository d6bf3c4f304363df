/** The client of a cluster's schema registry. */
@NullMarked
package dev.twinkafka.schema;

import org.jspecify.annotations.NullMarked;
