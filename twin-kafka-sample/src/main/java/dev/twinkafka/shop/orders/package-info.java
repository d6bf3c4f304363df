/** The first service of the chain. It only writes. */
@NullMarked
package dev.twinkafka.shop.orders;

import org.jspecify.annotations.NullMarked;
