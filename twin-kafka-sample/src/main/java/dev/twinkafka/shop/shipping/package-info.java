/** The last service of the chain. It reads with a retry topic. */
@NullMarked
package dev.twinkafka.shop.shipping;

import org.jspecify.annotations.NullMarked;
