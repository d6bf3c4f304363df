package dev.twinkafka.internal.worker;

import dev.twinkafka.internal.route.DeliveryMode;
import org.jspecify.annotations.Nullable;

/**
 * A worker's place among its route's.
 *
 * @param memberId its name for static membership, or null
 */
public record WorkerSlot(
        String name, int index, int of, @Nullable String memberId, DeliveryMode delivery) {}
