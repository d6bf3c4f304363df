package dev.twinkafka.internal.path.delivery;

import dev.twinkafka.internal.path.buffer.BufferedRecord;
import dev.twinkafka.internal.path.buffer.TargetRecord;
import java.util.ArrayList;
import java.util.List;
import org.apache.kafka.common.errors.RecordTooLargeException;
import org.apache.kafka.common.errors.TopicAuthorizationException;
import org.jspecify.annotations.Nullable;

/** What one producer's failed sends tell. The producer's thread writes it, and the poll thread reads it. */
final class SendFailures {

    private static final int MAX_SUSPECTS = 1_000;

    private final List<TargetRecord> suspects = new ArrayList<>();

    private volatile @Nullable Exception first;
    private @Nullable Exception previous;

    /** Notes a failure that belongs to no record. */
    synchronized void failed(Exception error) {
        if (first == null) {
            first = error;
        }
    }

    /**
     * A broker that names the culprits in a batch gives their neighbours a plain KafkaException. Only the
     * first batch to fail counts: later ones fail because of it.
     */
    synchronized void failed(TargetRecord output, Exception error) {
        boolean aboutRecord = ProducerErrors.blames(output, error) && !isPassedOn(error);
        previous = error;
        if (suspects.isEmpty()
                ? aboutRecord || error instanceof TopicAuthorizationException
                : aboutRecord
                        && suspects.size() < MAX_SUSPECTS
                        && suspects.get(0).destination().equals(output.destination())) {
            suspects.add(output);
        }
        failed(error);
    }

    /**
     * A transactional producer fails all that it has yet to send with one exception, that of the refused batch, whereas
     * each named culprit has its own. Where none is named the first batch shares it too, unless it was too large: the
     * producer splits such a batch down to one record.
     */
    private boolean isPassedOn(Exception error) {
        return error == previous && (error != first || error instanceof RecordTooLargeException);
    }

    @Nullable
    Exception first() {
        return first;
    }

    /** The records to try alone, so that each gets a verdict of its own. */
    synchronized List<BufferedRecord> suspects() {
        return suspects.stream().map(output -> output.buffered).toList();
    }
}
