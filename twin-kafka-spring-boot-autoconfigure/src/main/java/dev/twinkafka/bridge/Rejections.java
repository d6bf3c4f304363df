package dev.twinkafka.bridge;

import java.util.ArrayList;
import java.util.List;
import org.apache.kafka.common.errors.TopicAuthorizationException;
import org.jspecify.annotations.Nullable;

/** What one producer's failed sends tell. The producer's thread writes it, and the poll thread reads it. */
final class Rejections {

    private static final int MAX_SUSPECTS = 1_000;

    private final List<Outgoing> suspects = new ArrayList<>();

    private volatile @Nullable Exception first;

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
    synchronized void failed(Outgoing outgoing, Exception error) {
        boolean aboutRecord = outgoing.isToBlameFor(error);
        if (suspects.isEmpty()
                ? aboutRecord || error instanceof TopicAuthorizationException
                : aboutRecord
                        && suspects.size() < MAX_SUSPECTS
                        && suspects.get(0).destination().equals(outgoing.destination())) {
            suspects.add(outgoing);
        }
        failed(error);
    }

    @Nullable
    Exception first() {
        return first;
    }

    /** The records to try alone, so that each gets a verdict of its own. */
    synchronized List<Transfer> suspects() {
        return suspects.stream().map(outgoing -> outgoing.transfer).toList();
    }
}
