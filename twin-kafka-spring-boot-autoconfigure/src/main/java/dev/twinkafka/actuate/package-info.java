/** Health indicators and the bridges endpoint. */
@NullMarked
package dev.twinkafka.actuate;

import org.jspecify.annotations.NullMarked;
