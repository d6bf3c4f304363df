/** The header that says where a copy came from. */
@Internal
@NullMarked
package dev.twinkafka.internal.provenance;

import dev.twinkafka.Internal;
import org.jspecify.annotations.NullMarked;
