/** A service on Spring Cloud Stream. */
@NullMarked
package dev.twinkafka.shop.invoices;

import org.jspecify.annotations.NullMarked;
