package dev.twinkafka.internal.operations.verify;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.twinkafka.internal.log.PartitionReader;
import dev.twinkafka.internal.provenance.Provenance;
import dev.twinkafka.internal.provenance.TopicPair;
import dev.twinkafka.internal.support.Digest;
import dev.twinkafka.internal.topic.LoopGuard;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.function.LongPredicate;
import java.util.function.LongUnaryOperator;
import java.util.function.Supplier;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.header.Header;
import org.jspecify.annotations.Nullable;

/** Compares one source partition with its copies: a merge by source offset, in whose order first copies stand. */
final class PartitionComparison {

    /**
     * What is the same for all partitions of a topic.
     *
     * @param contextHeaders the headers that a bridge rewrites or renames
     * @param compared the timestamps of the records to compare
     */
    record Rules(
            TopicPair pair,
            LoopGuard loops,
            Set<String> contextHeaders,
            boolean compacted,
            boolean restamped,
            LongPredicate compared,
            long maxBytes) {}

    /**
     * The part of a source partition that is compared, and the target partitions that may hold its copies.
     *
     * @param purgedBelow from the target offset of the last copy found, or -1, the source offset below which none need follow
     */
    record Logs(
            int partition,
            long beginning,
            long end,
            Supplier<PartitionReader.Cursor> originals,
            Supplier<List<PartitionReader.Cursor>> copies,
            LongUnaryOperator purgedBelow) {}

    private final Rules rules;

    private final Logs logs;

    private final Discrepancies found;

    /** Whether the target holds anything but one copy of each record, in order. */
    private boolean irregular;

    PartitionComparison(Rules rules, Logs logs, Discrepancies found) {
        this.rules = rules;
        this.logs = logs;
        this.found = found;
    }

    void run() {
        compareEachRecord();
        found.endPartition();
        if (rules.compacted() && irregular) {
            compareLastValues(LastValues.Slice.ALL);
        }
    }

    private void compareEachRecord() {
        List<Copies> copies = logs.copies().get().stream().map(Copies::new).toList();
        PartitionReader.Cursor originals = logs.originals().get();
        long lastCopy = -1;
        long purgedBelow = -1;
        for (ConsumerRecord<byte[], byte[]> record = originals.next(); record != null; record = originals.next()) {
            if (isLeftOut(record)) {
                continue;
            }
            ConsumerRecord<byte[], byte[]> copy = null;
            for (int i = 0; i < copies.size() && copy == null; i++) {
                copy = copies.get(i).take(record.offset());
            }
            if (copy != null) {
                lastCopy = copy.offset();
                purgedBelow = -1;
            } else {
                // Once for each stretch without copies, since a purge may overtake the reading.
                purgedBelow = purgedBelow < 0 ? logs.purgedBelow().applyAsLong(lastCopy) : purgedBelow;
                if (record.offset() < purgedBelow) {
                    continue;
                }
            }
            found.expected();
            if (copy == null && rules.compacted() && record.key() != null) {
                // Compaction may have removed it, so only its key's last value can tell.
                irregular = true;
            } else if (copy == null || !isEqual(record, copy)) {
                found.notMatched(logs.partition(), record.offset(), digest(record), copy != null);
            }
        }
        copies.forEach(rest -> rest.take(Long.MAX_VALUE));
    }

    private void compareLastValues(LastValues.Slice slice) {
        if (!fitsInOnePass(slice)) {
            slice.halves().forEach(this::compareLastValues);
        }
    }

    private boolean fitsInOnePass(LastValues.Slice slice) {
        LastValues values = new LastValues(slice, rules.maxBytes());
        PartitionReader.Cursor originals = logs.originals().get();
        for (ConsumerRecord<byte[], byte[]> record = originals.next();
                record != null && !values.overflowed();
                record = originals.next()) {
            if (record.key() != null) {
                values.onSource(
                        Digest.of(record.key()),
                        record.offset(),
                        Digest.of(record.value()),
                        record.value() == null,
                        isLeftOut(record));
            }
        }
        for (PartitionReader.Cursor copies : logs.copies().get()) {
            while (!values.overflowed() && copies.peek() != null) {
                ConsumerRecord<byte[], byte[]> record = requireNonNull(copies.next());
                Provenance claim = claimOf(record);
                if (claim != null && claim.isCopyAt(rules.pair().targetLocation())) {
                    values.onTarget(
                            Digest.of(record.key()),
                            claim.offset(),
                            Digest.of(record.value()),
                            record.value() == null,
                            logs.beginning(),
                            logs.end());
                }
            }
        }
        if (!values.overflowed()) {
            values.report(logs.partition(), found);
        }
        return !values.overflowed();
    }

    private boolean isLeftOut(ConsumerRecord<byte[], byte[]> record) {
        Provenance history = rules.loops().history(record);
        return !rules.compared().test(record.timestamp())
                || rules.loops().wouldLoopToCluster(history)
                || rules.loops().wouldLoopTo(history, rules.pair().targetLocation());
    }

    /** The provenance of a record that says it is a copy from this partition, intact or not. */
    private @Nullable Provenance claimOf(ConsumerRecord<byte[], byte[]> record) {
        Provenance claim = Provenance.of(record);
        return claim != null
                        && claim.cameFrom(
                                rules.pair().sourceLocation(), rules.pair().source())
                        && claim.partition() == logs.partition()
                ? claim
                : null;
    }

    private boolean isEqual(ConsumerRecord<byte[], byte[]> record, ConsumerRecord<byte[], byte[]> copy) {
        return Arrays.equals(record.key(), copy.key())
                && Arrays.equals(record.value(), copy.value())
                && headersOf(record).equals(headersOf(copy))
                && (rules.restamped() || record.timestamp() < 0 || record.timestamp() == copy.timestamp());
    }

    private long digest(ConsumerRecord<byte[], byte[]> record) {
        Digest digest = new Digest().add(record.key()).add(record.value());
        headersOf(record)
                .forEach(header -> digest.add(header.key().getBytes(UTF_8)).add(header.value()));
        return digest.value();
    }

    private List<Header> headersOf(ConsumerRecord<byte[], byte[]> record) {
        return Arrays.stream(record.headers().toArray())
                .filter(header -> !header.key().equals(Provenance.HEADER)
                        && !rules.contextHeaders().contains(header.key()))
                .toList();
    }

    /** The copies in one target partition. */
    private final class Copies {

        private final PartitionReader.Cursor cursor;

        private long highest = -1;

        private long nextOffset = -1;

        Copies(PartitionReader.Cursor cursor) {
            this.cursor = cursor;
        }

        /** The copy of a source offset, if it is the next here. Passes over all that comes before it. */
        @Nullable
        ConsumerRecord<byte[], byte[]> take(long offset) {
            while (nextOffset <= offset && cursor.peek() != null) {
                ConsumerRecord<byte[], byte[]> record = requireNonNull(cursor.peek());
                Provenance claim = claimOf(record);
                if (claim != null && (claim.replayed() || claim.offset() <= highest)) {
                    irregular = true;
                    if (claim.isCopyAt(rules.pair().targetLocation())) {
                        found.late(claim, () -> digest(record));
                    }
                } else if (claim != null && claim.offset() > offset) {
                    nextOffset = claim.offset();
                    return null;
                } else if (claim != null) {
                    highest = claim.offset();
                    if (highest == offset) {
                        return cursor.next();
                    }
                    irregular = true;
                }
                cursor.next();
            }
            return null;
        }
    }
}
