/** The admin clients that twin-kafka owns, the clients' logs, and the probe. */
@Internal
@NullMarked
package dev.twinkafka.internal.cluster.client;

import dev.twinkafka.Internal;
import org.jspecify.annotations.NullMarked;
