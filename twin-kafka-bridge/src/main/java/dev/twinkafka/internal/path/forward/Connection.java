package dev.twinkafka.internal.path.forward;

import org.apache.kafka.common.Node;

/** One of the connections to a target broker. It serves one request of a connection at a time, so lanes are spread over two. */
record Connection(Node broker, int number) {
    static final int PER_BROKER = 2;

    /** The one for the broker's next lane. */
    Connection next() {
        return new Connection(broker, (number + 1) % PER_BROKER);
    }
}
