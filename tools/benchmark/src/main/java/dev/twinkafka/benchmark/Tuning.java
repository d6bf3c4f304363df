package dev.twinkafka.benchmark;

import java.util.Map;

/** The client settings of the tuned contenders. twin-kafka gets none of them. */
final class Tuning {

    static final Map<String, Object> PRODUCER = Map.of(
            "enable.idempotence",
            true,
            "acks",
            "all",
            "max.in.flight.requests.per.connection",
            5,
            "compression.type",
            "lz4",
            "batch.size",
            256 << 10,
            "linger.ms",
            10,
            "buffer.memory",
            64 << 20,
            "max.request.size",
            8 << 20,
            "send.buffer.bytes",
            1 << 20);

    static final Map<String, Object> CONSUMER = Map.of("max.poll.records", 2_000, "receive.buffer.bytes", 1 << 20);

    private Tuning() {}
}
