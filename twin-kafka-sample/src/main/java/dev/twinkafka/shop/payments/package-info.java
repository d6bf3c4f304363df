/** The second of the shop's three services. It reads and writes in transactions. */
@NullMarked
package dev.twinkafka.shop.payments;

import org.jspecify.annotations.NullMarked;
