package dev.twinkafka.internal.path.delivery;

import dev.twinkafka.internal.path.buffer.TargetRecord;
import dev.twinkafka.internal.route.RecordFault;
import dev.twinkafka.internal.topic.TargetLink;
import org.apache.kafka.common.InvalidRecordException;
import org.apache.kafka.common.errors.InvalidTimestampException;
import org.apache.kafka.common.errors.RecordBatchTooLargeException;
import org.apache.kafka.common.errors.RecordTooLargeException;

/** Tells whether a producer's error is the record's own fault. */
final class ProducerErrors {

    private ProducerErrors() {}

    /**
     * Whether the error is about this record, and not about the cluster, the credentials or this machine's clock. A
     * policy violation is not: it is also how some services throttle.
     */
    static boolean blames(TargetRecord output, Throwable error) {
        return isTooLarge(error)
                || error instanceof InvalidRecordException
                || (error instanceof InvalidTimestampException && output.hasTimestamp());
    }

    static boolean isTooLarge(Throwable error) {
        return error instanceof RecordTooLargeException || error instanceof RecordBatchTooLargeException;
    }

    /** For a record that the target refused when it was sent alone. */
    static RecordFault rejection(TargetRecord output, Exception error) {
        return RecordFault.permanent("The topic " + output.link.target() + " refused the record: "
                + error.getClass().getSimpleName() + ": " + error.getMessage());
    }

    /** For a record that no codec made small enough. */
    static RecordFault tooLarge(TargetRecord output) {
        TargetLink.Shape shape = output.link.shape();
        return rejection(
                output,
                new RecordTooLargeException("it has about " + output.size() + " bytes before compression, "
                        + (shape == null
                                ? ""
                                : "the topic's max.message.bytes is taken to be "
                                        + shape.limits().maxBytes() + ", ")
                        + "and the producer's max.request.size also applies"));
    }
}
