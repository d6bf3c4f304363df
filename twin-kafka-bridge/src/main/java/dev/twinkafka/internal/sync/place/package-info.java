/** Works out, with no I/O, where a moved group goes on and which records it must not be given again. */
@Internal
@NullMarked
package dev.twinkafka.internal.sync.place;

import dev.twinkafka.Internal;
import org.jspecify.annotations.NullMarked;
