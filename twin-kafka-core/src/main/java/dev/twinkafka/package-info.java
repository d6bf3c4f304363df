/** The root of twin-kafka. It holds only the marker for types that are not part of the API. */
@NullMarked
package dev.twinkafka;

import org.jspecify.annotations.NullMarked;
