package dev.twinkafka.internal.path.buffer;

import dev.twinkafka.internal.log.PollBudget;
import org.apache.kafka.common.header.Header;
import org.jspecify.annotations.Nullable;

/** Sizes as Kafka counts them. */
final class RecordSize {

    /** The most that a batch's header and a record's own fields add. */
    static final int FRAMING_BYTES = 61 + 21 + 15;

    private static final int HEADER_FRAMING_BYTES = 10;

    private RecordSize() {}

    /** An upper bound, without {@link #FRAMING_BYTES}. */
    static int of(byte @Nullable [] key, byte @Nullable [] value, Iterable<Header> headers) {
        int size = PollBudget.length(key) + PollBudget.length(value);
        for (Header header : headers) {
            size += HEADER_FRAMING_BYTES + header.key().length() * 3 + PollBudget.length(header.value());
        }
        return size;
    }
}
