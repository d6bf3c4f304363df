/** Configuration files, single settings and the secrets in them. */
@Internal
@NullMarked
package dev.twinkafka.internal.config;

import dev.twinkafka.Internal;
import org.jspecify.annotations.NullMarked;
