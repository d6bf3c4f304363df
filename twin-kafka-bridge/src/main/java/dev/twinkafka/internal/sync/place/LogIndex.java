package dev.twinkafka.internal.sync.place;

import dev.twinkafka.internal.log.OffsetRanges;
import dev.twinkafka.internal.log.OffsetRanges.Range;
import dev.twinkafka.internal.place.Place;
import dev.twinkafka.internal.provenance.Provenance;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;

/** Says where each record of a partition came from. An unbroken stretch from one log takes one entry, however long it is. */
public final class LogIndex {

    /** What a consumer, which cannot check a header, sees of a record's origin. */
    enum Mark {
        COPY,
        NONE,
        /** Its header is inherited, or may have been restored for a forwarded batch. */
        UNRELIABLE,
        /** It is a copy of a record that its log has lost, and whose offset another record may have by now. */
        OUTLIVED
    }

    /**
     * Records that follow each other both here and in the log that they came from, which is this one for originals.
     *
     * @param shift what to add to an offset here to get that in the origin
     */
    record Stretch(
            Range at,
            Provenance.Log origin,
            long shift,
            Mark mark,
            int leaderEpoch,
            long firstTimestamp,
            long newestTimestamp) {

        Range inOrigin() {
            return at.shift(shift);
        }

        Stretch part(Range offsets, Mark as) {
            return new Stretch(offsets, origin, shift, as, leaderEpoch, firstTimestamp, newestTimestamp);
        }
    }

    private final Provenance.Log log;

    private final List<Stretch> stretches = new ArrayList<>();

    public LogIndex(Provenance.Log log) {
        this.log = log;
    }

    Provenance.Log log() {
        return log;
    }

    List<Stretch> stretches() {
        return stretches;
    }

    public int size() {
        return stretches.size();
    }

    public void add(ConsumerRecord<byte[], byte[]> record) {
        Provenance copy = Provenance.ofCopyAt(log.place(), record);
        add(
                record.offset(),
                copy == null ? log : copy.log(),
                copy == null ? record.offset() : copy.offset(),
                copy != null && !copy.isBesideRuns()
                        ? Mark.COPY
                        : record.headers().lastHeader(Provenance.HEADER) == null ? Mark.NONE : Mark.UNRELIABLE,
                record.leaderEpoch().orElse(-1),
                record.timestamp());
    }

    void add(long offset, Provenance.Log origin, long originOffset, Mark mark, int leaderEpoch, long timestamp) {
        Stretch last = stretches.isEmpty() ? null : stretches.get(stretches.size() - 1);
        long shift = originOffset - offset;
        if (last != null
                && last.at().to() == offset
                && last.shift() == shift
                && last.mark() == mark
                && last.leaderEpoch() == leaderEpoch
                && last.origin().equals(origin)) {
            stretches.set(
                    stretches.size() - 1,
                    new Stretch(
                            new Range(last.at().from(), offset + 1),
                            last.origin(),
                            shift,
                            mark,
                            leaderEpoch,
                            last.firstTimestamp(),
                            Math.max(last.newestTimestamp(), timestamp)));
        } else {
            Provenance.Log shared = last != null && last.origin().equals(origin) ? last.origin() : origin;
            stretches.add(
                    new Stretch(new Range(offset, offset + 1), shared, shift, mark, leaderEpoch, timestamp, timestamp));
        }
    }

    /** The offsets that a place in this log has its group skip. The index must hold all that lie between its two ends. */
    public List<Range> skippedBy(Place place) {
        OffsetRanges skipped = OffsetRanges.of(place.skips());
        stretches.stream()
                .filter(stretch -> stretch.mark() == Mark.COPY && stretch.firstTimestamp() <= place.newestTimestamp())
                .forEach(stretch -> skipped.add(new Range(
                        Math.max(stretch.at().from(), place.position()),
                        Math.min(stretch.at().to(), place.copiesBelow()))));
        return skipped.ranges();
    }

    /**
     * This index with the copies marked whose originals are gone, since the other log was made again or truncated. Where
     * its id is the same, as before Kafka 2.8, a copy from beyond its end shows that, and the next copy where it began anew.
     *
     * @param end the other log's, asked after this one's
     */
    public LogIndex markingOutlived(LogIndex other, long copiedUpTo, long end) {
        long anew = Math.min(copiedUpTo, end);
        int last = stretches.size() - 1;
        for (; last >= 0; last--) {
            Stretch stretch = stretches.get(last);
            if (stretch.origin().equals(other.log)) {
                if (stretch.inOrigin().to() > end) {
                    break;
                }
                anew = Math.min(anew, stretch.inOrigin().from());
            }
        }
        if (last < 0 && stretches.stream().noneMatch(stretch -> other.replaces(stretch.origin()))) {
            return this;
        }
        LogIndex marked = new LogIndex(log);
        for (int at = 0; at < stretches.size(); at++) {
            Stretch stretch = stretches.get(at);
            Range all = stretch.at();
            long cut = other.replaces(stretch.origin()) ? all.from() : all.to();
            if (at <= last && stretch.origin().equals(other.log)) {
                cut = Math.max(all.from(), Math.min(all.to(), anew - stretch.shift()));
            }
            Stream.of(
                            stretch.part(new Range(all.from(), cut), stretch.mark()),
                            stretch.part(new Range(cut, all.to()), Mark.OUTLIVED))
                    .filter(part -> part.at().length() > 0)
                    .forEach(marked.stretches::add);
        }
        return marked;
    }

    /** A topic that had no id may have got one in an upgrade of its brokers. */
    private boolean replaces(Provenance.Log earlier) {
        return earlier.place().equals(log.place()) && earlier.topicId() != log.topicId() && earlier.topicId() != 0;
    }

    /** The offset after the last copy that is marked as outlived; 0 if none is. */
    public long outlivedBelow() {
        return stretches.stream()
                .filter(stretch -> stretch.mark() == Mark.OUTLIVED)
                .mapToLong(stretch -> stretch.at().to())
                .max()
                .orElse(0);
    }

    /** The offsets of another log that have a copy here. */
    public OffsetRanges copiesOf(LogIndex other) {
        return OffsetRanges.of(stretches.stream()
                .filter(stretch -> stretch.origin().equals(other.log) && stretch.mark() != Mark.OUTLIVED)
                .map(Stretch::inOrigin)
                .toList());
    }

    /** The earliest time at which a stretch begins that is not copied from another log; empty if all are. */
    public OptionalLong oldestNotFrom(LogIndex other) {
        return stretches.stream()
                .filter(stretch -> !stretch.origin().equals(other.log))
                .mapToLong(Stretch::firstTimestamp)
                .min();
    }
}
