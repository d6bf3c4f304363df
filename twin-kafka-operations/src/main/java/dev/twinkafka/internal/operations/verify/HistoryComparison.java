package dev.twinkafka.internal.operations.verify;

import static java.util.Objects.requireNonNull;

import dev.twinkafka.internal.history.Fingerprint;
import dev.twinkafka.internal.support.Digest;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Iterator;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;

/**
 * Compares source records with MirrorMaker's copies, which say nothing of their origin: each must have a record like it,
 * in order. Its memory is bounded, and it does no I/O of its own.
 */
final class HistoryComparison {

    private static final int WINDOW = 100_000;

    private final int partition;
    private final boolean compacted;
    private final Discrepancies found;
    private final Iterator<Fingerprint> copies;
    private final Deque<Fingerprint> window = new ArrayDeque<>();
    private final Map<Long, Deque<Fingerprint>> byContent = new HashMap<>();

    /** On a compacted target, the keys whose last record so far has no copy, with its offset. */
    private final Map<Long, Long> uncopiedKeys = new HashMap<>();

    private boolean matchedAny;

    HistoryComparison(int partition, boolean compacted, Iterator<Fingerprint> copies, Discrepancies found) {
        this.partition = partition;
        this.compacted = compacted;
        this.copies = copies;
        this.found = found;
    }

    void see(ConsumerRecord<byte[], byte[]> record) {
        found.expected();
        supersede(record);
        if (take(Fingerprint.of(record))) {
            return;
        }
        if (!compacted || record.key() == null || uncopiedKeys.size() >= 10 * WINDOW) {
            found.missing(partition, record.offset());
        } else if (record.value() != null) {
            uncopiedKeys.put(Digest.of(record.key()), record.offset());
        }
    }

    /** @param later the source's records after the history, which are read only if one could explain a missing copy */
    void finish(Supplier<Stream<ConsumerRecord<byte[], byte[]>>> later) {
        if (!uncopiedKeys.isEmpty()) {
            later.get().forEach(this::supersede);
        }
        uncopiedKeys.values().stream().sorted().forEach(offset -> found.missing(partition, offset));
    }

    private void supersede(ConsumerRecord<byte[], byte[]> record) {
        if (!uncopiedKeys.isEmpty()) {
            uncopiedKeys.remove(Digest.of(record.key()));
        }
    }

    private boolean take(Fingerprint original) {
        Fingerprint copy = byContent.getOrDefault(original.content(), new ArrayDeque<>()).stream()
                .filter(each -> each.isCopyOf(original))
                .findFirst()
                .orElse(null);
        // A full window moves on only through what is older than the record, as a long run of repeats is.
        while (copy == null
                && copies.hasNext()
                && (window.size() < WINDOW || window.getLast().timestamp() <= original.timestamp())) {
            if (window.size() == WINDOW) {
                passFirst(true);
            }
            Fingerprint next = copies.next();
            window.addLast(next);
            byContent
                    .computeIfAbsent(next.content(), content -> new ArrayDeque<>(1))
                    .addLast(next);
            copy = next.isCopyOf(original) ? next : null;
        }
        while (copy != null && !window.isEmpty() && window.getFirst().offset() <= copy.offset()) {
            passFirst(window.getFirst().offset() < copy.offset());
        }
        matchedAny |= copy != null;
        return copy != null;
    }

    private void passFirst(boolean extra) {
        Fingerprint first = window.removeFirst();
        Deque<Fingerprint> alike = requireNonNull(byContent.get(first.content()));
        alike.removeFirst();
        if (alike.isEmpty()) {
            byContent.remove(first.content());
        }
        if (extra && matchedAny && !compacted) {
            found.repeated();
        }
    }
}
