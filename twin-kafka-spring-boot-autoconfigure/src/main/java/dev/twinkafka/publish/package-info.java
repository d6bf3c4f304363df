/** The convenient way to send a record to either cluster. */
@NullMarked
package dev.twinkafka.publish;

import org.jspecify.annotations.NullMarked;
