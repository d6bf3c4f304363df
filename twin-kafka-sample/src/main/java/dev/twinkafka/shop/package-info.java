/** Five services that move one at a time. Each package is a program of its own. */
@NullMarked
package dev.twinkafka.shop;

import org.jspecify.annotations.NullMarked;
