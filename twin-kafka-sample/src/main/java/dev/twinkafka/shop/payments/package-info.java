/** The second service of the chain. It reads and writes in transactions. */
@NullMarked
package dev.twinkafka.shop.payments;

import org.jspecify.annotations.NullMarked;
