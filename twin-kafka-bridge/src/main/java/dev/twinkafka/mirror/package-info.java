/** Where synced consumer groups stand. */
@NullMarked
package dev.twinkafka.mirror;

import org.jspecify.annotations.NullMarked;
