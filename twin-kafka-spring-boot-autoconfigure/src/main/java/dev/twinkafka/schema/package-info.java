/** Schema registries: the client, the wire format, codecs and id translation. */
@NullMarked
package dev.twinkafka.schema;

import org.jspecify.annotations.NullMarked;
