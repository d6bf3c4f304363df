/** Reads and checks one cluster's client settings. */
@Internal
@NullMarked
package dev.twinkafka.internal.cluster.settings;

import dev.twinkafka.Internal;
import org.jspecify.annotations.NullMarked;
