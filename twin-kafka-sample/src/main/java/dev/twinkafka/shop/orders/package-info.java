/** The first of the shop's three services. It only writes. */
@NullMarked
package dev.twinkafka.shop.orders;

import org.jspecify.annotations.NullMarked;
