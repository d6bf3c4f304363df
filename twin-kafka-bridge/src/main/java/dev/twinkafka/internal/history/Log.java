package dev.twinkafka.internal.history;

import dev.twinkafka.internal.cluster.Cluster;
import dev.twinkafka.internal.log.PartitionReader;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Iterator;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.apache.kafka.common.TopicPartition;

/** A stretch of one partition, as fingerprints. */
public interface Log {

    long beginning();

    long end();

    /** The records from one offset up to another, in order. */
    Iterator<Fingerprint> read(long from, long to);

    /** The offset of the first record that is stamped this late, or the end. */
    long offsetAt(long timestamp);

    /** No record before this offset can be the original of that copy. */
    default long earliestOriginalOf(Fingerprint copy) {
        return copy.restamped() ? beginning() : offsetAt(copy.timestamp());
    }

    default Stream<Fingerprint> stream(long from, long to) {
        Iterable<Fingerprint> records = () -> read(from, to);
        return StreamSupport.stream(records.spliterator(), false);
    }

    /** The same records, last first. It reads in steps that grow, up to a bound on memory. */
    default Iterator<Fingerprint> backwards(long from, long to) {
        long lowest = Math.max(from, beginning());
        return new Iterator<>() {
            private final Deque<Fingerprint> step = new ArrayDeque<>();
            private long readFrom = to;
            private long span = 16;

            @Override
            public boolean hasNext() {
                while (step.isEmpty() && readFrom > lowest) {
                    long stepEnd = readFrom;
                    readFrom = Math.max(lowest, readFrom - span);
                    span = Math.min(span * 8, 50_000);
                    read(readFrom, stepEnd).forEachRemaining(step::addFirst);
                }
                return !step.isEmpty();
            }

            @Override
            public Fingerprint next() {
                hasNext();
                return step.removeFirst();
            }
        };
    }

    /** A partition from its present beginning. */
    static Log of(Cluster cluster, PartitionReader reader, TopicPartition partition, long end) {
        return of(cluster, reader, partition, cluster.readingAdmin().beginning(partition), end);
    }

    static Log of(Cluster cluster, PartitionReader reader, TopicPartition partition, long beginning, long end) {
        return new Log() {
            @Override
            public long beginning() {
                return beginning;
            }

            @Override
            public long end() {
                return end;
            }

            @Override
            public Iterator<Fingerprint> read(long from, long to) {
                return reader.cursor(partition, Math.max(from, beginning), Math.min(to, end)).stream()
                        .map(Fingerprint::of)
                        .iterator();
            }

            @Override
            public long offsetAt(long timestamp) {
                return cluster.readingAdmin().offsetAt(partition, timestamp, end);
            }
        };
    }
}
