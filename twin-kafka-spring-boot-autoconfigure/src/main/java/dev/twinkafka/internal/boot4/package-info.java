/** The only package that names classes which Spring Boot 3.5 lacks. */
@Internal
@NullMarked
package dev.twinkafka.internal.boot4;

import dev.twinkafka.Internal;
import org.jspecify.annotations.NullMarked;
