/** The registry client: Confluent's REST API, with its settings, credentials and caches. */
@NullMarked
package dev.twinkafka.schema.rest;

import org.jspecify.annotations.NullMarked;
