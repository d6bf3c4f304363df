/** The smallest application that a switchover can be seen in. */
@NullMarked
package dev.twinkafka.shop;

import org.jspecify.annotations.NullMarked;
