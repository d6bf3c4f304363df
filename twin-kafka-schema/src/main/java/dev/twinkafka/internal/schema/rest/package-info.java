/** The registry client: Confluent's REST API, with its settings, credentials and caches. */
@Internal
@NullMarked
package dev.twinkafka.internal.schema.rest;

import dev.twinkafka.Internal;
import org.jspecify.annotations.NullMarked;
