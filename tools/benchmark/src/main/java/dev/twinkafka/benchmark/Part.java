package dev.twinkafka.benchmark;

/** What the benchmark can measure, in the order in which it does. Each part starts clusters of its own. */
enum Part {
    ROUTES,
    SWITCHOVER,
    STREAMS,
    REPLAY,
    MOVE,
    STATUS,
    LEARNING
}
