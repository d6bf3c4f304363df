/** Spring wiring, properties, conditions and failure analyzers. */
@NullMarked
package dev.twinkafka.autoconfigure;

import org.jspecify.annotations.NullMarked;
