package dev.twinkafka.internal.runtime.replay;

import dev.twinkafka.internal.support.Digest;
import java.util.HashMap;
import java.util.Map;
import org.apache.kafka.clients.consumer.ConsumerRecord;

/**
 * Finds the further letters of a record that failed each time it was read, as when its target was filled again. One
 * replay's worker uses it. It does no I/O.
 */
final class RepeatedLetters {

    /** About 15 MB. */
    private static final int MAX_REMEMBERED = 100_000;

    /** The offset alone may be another record's, if the source was truncated or made again. */
    private record Origin(String topic, int partition, long offset, long timestamp, long content) {}

    private record Place(int partition, long offset) {}

    private final Map<Origin, Place> firstLetters = new HashMap<>();

    /** A letter that is read again does not repeat itself. */
    boolean repeatsAnother(ConsumerRecord<byte[], byte[]> letter, ConsumerRecord<byte[], byte[]> original) {
        Origin origin = new Origin(
                original.topic().intern(),
                original.partition(),
                original.offset(),
                original.timestamp(),
                new Digest().add(original.key()).add(original.value()).value());
        Place place = new Place(letter.partition(), letter.offset());
        if (firstLetters.size() < MAX_REMEMBERED) {
            firstLetters.putIfAbsent(origin, place);
        }
        return !firstLetters.getOrDefault(origin, place).equals(place);
    }
}
