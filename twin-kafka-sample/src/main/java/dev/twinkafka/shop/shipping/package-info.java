/** The last of the shop's three services. It reads with a retry topic. */
@NullMarked
package dev.twinkafka.shop.shipping;

import org.jspecify.annotations.NullMarked;
