package dev.twinkafka.internal.history;

import java.util.Collections;
import java.util.Iterator;
import org.jspecify.annotations.Nullable;

/**
 * Finds how far MirrorMaker really got in one partition. After a kill its stored offset is up to a minute old, and the
 * records that follow are skipped only where the target is seen to hold them. It does no I/O of its own.
 */
final class LineSearch {

    private static final int MAX_LOOKALIKES = 100;

    /** @param proven whether the target's records were matched with the source's */
    record Found(long sourceEnd, long targetEnd, boolean proven) {}

    private LineSearch() {}

    /**
     * @param source with the records of aborted transactions, which MirrorMaker copies by default
     * @param committed the same without them
     * @param stored the offset of the last record that MirrorMaker knew to be copied; -1 for none
     */
    static Found find(Log source, Log committed, Log target, long stored) {
        if (stored < 0) {
            return extend(source, committed, target, source.beginning(), target.beginning(), 0);
        }
        Fingerprint last = source.stream(stored, stored + 1).findFirst().orElse(null);
        Iterator<Fingerprint> copies = last == null
                ? Collections.emptyIterator()
                : target.backwards(target.offsetAt(last.timestamp()), target.end());
        Found best = null;
        // An earlier record that looks the same is the right one if more of what follows then matches.
        for (int tried = 0;
                last != null
                        && copies.hasNext()
                        && tried < MAX_LOOKALIKES
                        && (best == null || best.targetEnd() < target.end()); ) {
            Fingerprint copy = copies.next();
            if (copy.isCopyOf(last)) {
                Found found = extend(source, committed, target, stored + 1, copy.offset() + 1, copy.offset() + 1);
                best = best == null || found.targetEnd() > best.targetEnd() ? found : best;
            }
            tried += best == null ? 0 : 1;
        }
        return best != null ? best : new Found(stored + 1, target.end(), false);
    }

    /** The offset of the original of the target's first record, or the source's end. */
    static long firstCopied(Log source, Log target) {
        return target.stream(0, target.end())
                .findFirst()
                .flatMap(copy -> source.stream(source.earliestOriginalOf(copy), source.end())
                        .filter(copy::isCopyOf)
                        .findFirst())
                .map(Fingerprint::offset)
                .orElse(source.end());
    }

    /** Where the target ends without the records that came after a time. Never 0, which stands for no history. */
    static long endBy(Log target, long time) {
        long later = target.offsetAt(time + 1);
        for (Iterator<Fingerprint> records = target.backwards(later, target.end()); records.hasNext(); ) {
            Fingerprint record = records.next();
            if (record.timestamp() <= time) {
                return record.offset() + 1;
            }
        }
        return later > 0 ? later : target.end();
    }

    private static Found extend(
            Log source, Log committed, Log target, long sourceFrom, long targetFrom, long targetEnd) {
        Found found = new Found(sourceFrom, targetEnd, true);
        Follower follower = new Follower(source, committed, sourceFrom);
        for (Iterator<Fingerprint> copies = target.read(targetFrom, target.end()); copies.hasNext(); ) {
            Fingerprint copy = copies.next();
            long original = follower.originalOf(copy);
            if (original < 0) {
                // A MirrorMaker that was killed and started again begins at its stored offset once more.
                follower = new Follower(source, committed, sourceFrom);
                original = follower.originalOf(copy);
            }
            if (original < 0) {
                break;
            }
            found = new Found(Math.max(found.sourceEnd(), original + 1), copy.offset() + 1, true);
        }
        return found;
    }

    /** Reads the source as one run of MirrorMaker did. */
    private static final class Follower {

        private final Iterator<Fingerprint> all;
        private final Log committed;
        private @Nullable Iterator<Fingerprint> committedOnes;
        private long nextCommitted = -1;

        Follower(Log source, Log committed, long from) {
            this.all = source.read(from, source.end());
            this.committed = committed;
        }

        /** The next record's offset if this is its copy, else -1. Only aborted records may be passed over. */
        long originalOf(Fingerprint copy) {
            while (all.hasNext()) {
                Fingerprint original = all.next();
                if (copy.isCopyOf(original)) {
                    return original.offset();
                }
                if (!wasAborted(original.offset())) {
                    break;
                }
            }
            return -1;
        }

        private boolean wasAborted(long offset) {
            Iterator<Fingerprint> ones =
                    committedOnes != null ? committedOnes : committed.read(offset, committed.end());
            committedOnes = ones;
            while (nextCommitted < offset) {
                nextCommitted = ones.hasNext() ? ones.next().offset() : Long.MAX_VALUE;
            }
            return offset < committed.end() && nextCommitted != offset;
        }
    }
}
