/** Confluent's own serializers and client, used by class name where the application brings them. */
@NullMarked
package dev.twinkafka.schema.confluent;

import org.jspecify.annotations.NullMarked;
