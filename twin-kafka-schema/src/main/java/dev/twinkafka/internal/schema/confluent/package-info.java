/** Confluent's own serializers and client, used by class name where the application brings them. */
@Internal
@NullMarked
package dev.twinkafka.internal.schema.confluent;

import dev.twinkafka.Internal;
import org.jspecify.annotations.NullMarked;
