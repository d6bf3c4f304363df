/** One Kafka cluster: its side, settings, clients, identity and probe. */
@NullMarked
package dev.twinkafka.cluster;

import org.jspecify.annotations.NullMarked;
