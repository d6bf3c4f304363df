package dev.twinkafka.internal.worker;

import dev.twinkafka.internal.route.DeliveryMode;
import org.jspecify.annotations.Nullable;

/**
 * Who a worker is.
 *
 * @param memberId its name for static membership, or null
 */
public record WorkerSlot(String name, @Nullable String memberId, DeliveryMode delivery) {}
