package dev.twinkafka.internal.switchover.protocol;

import dev.twinkafka.internal.control.ControlRecord;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/** One control topic's records of where moves put groups, and of which of those places the groups have left behind. */
public final class Placements {

    public static final String PASSED = "passed";

    private record Entry(ControlRecord record, long seenAt, boolean written) {}

    private final Map<List<String>, Entry> entries = new LinkedHashMap<>();

    /** The key of a place is shorter than that of its passing, so the two kinds cannot clash. */
    synchronized void apply(ControlRecord record, long now, boolean written) {
        if (record.value() == null) {
            entries.remove(record.key());
        } else {
            entries.merge(record.key(), new Entry(record, now, written), (before, next) -> written ? next : before);
        }
    }

    /** They are kept, so that they can be put back. */
    synchronized void lost() {
        entries.replaceAll((key, entry) -> new Entry(entry.record(), entry.seenAt(), false));
    }

    synchronized List<ControlRecord> of(String move) {
        return entries.values().stream()
                .map(Entry::record)
                .filter(record -> record.key().get(1).equals(move))
                .toList();
    }

    synchronized boolean lacks(ControlRecord record) {
        Entry entry = entries.get(record.key());
        return entry == null || !entry.written();
    }

    /** Deletions for those that were seen before some time and are of no move that still matters. */
    synchronized List<ControlRecord> leftovers(long before, Predicate<String> matters) {
        return entries.values().stream()
                .filter(entry -> before - entry.seenAt() >= 0
                        && !matters.test(entry.record().key().get(1)))
                .map(entry ->
                        ControlRecord.of(entry.record().kind(), entry.record().key(), null))
                .toList();
    }
}
