/** One cluster's client settings, and their checks. */
@Internal
@NullMarked
package dev.twinkafka.internal.cluster.settings;

import dev.twinkafka.Internal;
import org.jspecify.annotations.NullMarked;
