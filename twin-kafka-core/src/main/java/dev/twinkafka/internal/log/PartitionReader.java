package dev.twinkafka.internal.log;

import static java.util.Objects.requireNonNullElse;

import dev.twinkafka.internal.cluster.Cluster;
import dev.twinkafka.internal.log.OffsetRanges.Range;
import dev.twinkafka.internal.support.KafkaLine;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.InterruptException;
import org.apache.kafka.common.errors.RecordDeserializationException;
import org.apache.kafka.common.errors.WakeupException;
import org.jspecify.annotations.Nullable;

/** Reads stretches of partitions, outside any group, within limits on memory. One thread uses it. */
public final class PartitionReader implements AutoCloseable {

    private static final Duration TIMEOUT = Duration.ofSeconds(10);

    /** Roughly what a record takes beside its key and value. */
    private static final int RECORD_OVERHEAD_BYTES = 300;

    /** From each broker, when many partitions are read together. */
    private static final int MAX_FETCH_BYTES = 8 << 20;

    private final Cluster cluster;

    private final Map<String, Object> settings;

    private final PollBudget budget;
    private final ShortStretches ahead;

    private final long maxRecordBytes;
    private final long maxBufferBytes;

    /** The cursors that hold records, the one that fetched longest ago first. */
    private final Set<Cursor> holding = new LinkedHashSet<>();

    private @Nullable Consumer<byte[], byte[]> consumer;

    private @Nullable TopicPartition assigned;
    private @Nullable Restorer headers;

    /** What a reader may hold in memory. */
    public interface Limits {
        long maxRecordBytes();

        long maxBufferBytes();
    }

    /** Completes each fetch's records, which are of one partition and in order. */
    public interface Restorer extends AutoCloseable {
        /** @param readAt a {@link System#nanoTime} after they were fetched */
        void restore(List<ConsumerRecord<byte[], byte[]>> records, long readAt);

        @Override
        void close();
    }

    public PartitionReader(Cluster cluster, String clientId, IsolationLevel isolation, Limits limits) {
        this(cluster, clientId, isolation, limits.maxRecordBytes(), limits.maxBufferBytes());
    }

    public PartitionReader(
            Cluster cluster, String clientId, IsolationLevel isolation, long maxRecordBytes, long maxBufferBytes) {
        this.cluster = cluster;
        this.budget = new PollBudget(maxRecordBytes);
        this.ahead = new ShortStretches(budget, maxBufferBytes / 4);
        this.maxRecordBytes = maxRecordBytes;
        this.maxBufferBytes = maxBufferBytes;
        this.settings = outsideAnyGroup(clientId);
        settings.put(ConsumerConfig.ISOLATION_LEVEL_CONFIG, isolation.toString());
        settings.put(ConsumerConfig.MAX_POLL_RECORDS_CONFIG, 5_000);
        // The fetch that goes ahead for one partition must not keep the next one waiting.
        settings.put(ConsumerConfig.FETCH_MAX_WAIT_MS_CONFIG, 2);
        settings.put(ConsumerConfig.FETCH_MAX_BYTES_CONFIG, (int) Math.min(MAX_FETCH_BYTES, maxBufferBytes / 4));
        budget.addTo(settings);
    }

    public PartitionReader restoring(Restorer restorer) {
        headers = restorer;
        return this;
    }

    /** Another reader within the same limits, which also gives the records of aborted transactions. */
    public PartitionReader withAborted() {
        return new PartitionReader(
                cluster,
                settings.get(ConsumerConfig.CLIENT_ID_CONFIG) + "-aborted",
                IsolationLevel.READ_UNCOMMITTED,
                maxRecordBytes,
                maxBufferBytes);
    }

    /** The consumer settings that no user's may override: committed records only, and no offset moved unasked. */
    public static Map<String, Object> requiredConsumerSettings(String clientId) {
        Map<String, Object> settings = new HashMap<>();
        settings.put(ConsumerConfig.CLIENT_ID_CONFIG, clientId);
        settings.put(ConsumerConfig.ENABLE_AUTO_COMMIT_CONFIG, false);
        settings.put(ConsumerConfig.AUTO_OFFSET_RESET_CONFIG, "none");
        settings.put(ConsumerConfig.ISOLATION_LEVEL_CONFIG, IsolationLevel.READ_COMMITTED.toString());
        settings.put(ConsumerConfig.ALLOW_AUTO_CREATE_TOPICS_CONFIG, false);
        return settings;
    }

    static Map<String, Object> outsideAnyGroup(String clientId) {
        Map<String, Object> settings = requiredConsumerSettings(clientId);
        settings.put(ConsumerConfig.GROUP_ID_CONFIG, null);
        settings.put(ConsumerConfig.GROUP_INSTANCE_ID_CONFIG, null);
        settings.put(ConsumerConfig.INTERCEPTOR_CLASSES_CONFIG, List.of());
        settings.put(ConsumerConfig.AUTO_OFFSET_RESET_CONFIG, "earliest");
        return settings;
    }

    /** The records from one offset up to another that exists. Any number of cursors may be open at once. */
    public Cursor cursor(TopicPartition partition, long from, long end) {
        return new Cursor(partition, from, end);
    }

    /**
     * Says what cursors are about to read, in their order, so that many partitions can share a request. It changes no
     * result. Call it with none once they have, to let go of the records.
     */
    public void expect(Map<TopicPartition, Range> stretches) {
        ahead.expect(stretches);
    }

    private Consumer<byte[], byte[]> consumer() {
        consumer = consumer != null ? consumer : cluster.createConsumer(settings, Map.of());
        return consumer;
    }

    private ShortStretches.@Nullable Read readAhead(TopicPartition partition, long offset) {
        if (ahead.isExpected(partition, offset)) {
            Consumer<byte[], byte[]> reader = consumer();
            assigned = null;
            try {
                ahead.readFrom(partition, reader);
            } catch (InterruptException | WakeupException e) {
                throw e;
            } catch (KafkaException ofAnyPartition) {
                // Each is now read alone, and the one that is at fault fails again.
                close();
            }
        }
        return ahead.at(partition, offset);
    }

    /** Lets go of the consumer and of all records. The next read makes a new one. */
    @Override
    public void close() {
        List.copyOf(holding).forEach(Cursor::giveBack);
        expect(Map.of());
        Consumer<byte[], byte[]> open = consumer;
        consumer = null;
        assigned = null;
        Optional.ofNullable(headers).ifPresent(Restorer::close);
        if (open != null) {
            KafkaLine.close(open, Duration.ofSeconds(1));
        }
    }

    private void makeRoom() {
        long held = holding.stream().mapToLong(cursor -> cursor.bytes).sum();
        while (held > maxBufferBytes / 2) {
            Cursor oldest = holding.iterator().next();
            held -= oldest.bytes;
            oldest.giveBack();
        }
    }

    /** What a record takes in memory. */
    public static long weightOf(ConsumerRecord<byte[], byte[]> record) {
        return RECORD_OVERHEAD_BYTES + (long) PollBudget.inMemory(record);
    }

    /** Its methods throw a KafkaException if the cluster stops answering or a record is too large. */
    public final class Cursor implements Iterable<ConsumerRecord<byte[], byte[]>> {

        private final TopicPartition partition;

        private final long end;

        private final ArrayDeque<ConsumerRecord<byte[], byte[]>> buffer = new ArrayDeque<>();

        /** What the buffer weighed when it was filled. */
        private long bytes;

        private long fetchedUpTo;
        private long fetchedAt = System.nanoTime();

        private Cursor(TopicPartition partition, long from, long end) {
            this.partition = partition;
            this.fetchedUpTo = from;
            this.end = end;
        }

        /** Null at the end. */
        public @Nullable ConsumerRecord<byte[], byte[]> next() {
            peek();
            return buffer.pollFirst();
        }

        public @Nullable ConsumerRecord<byte[], byte[]> peek() {
            if (buffer.isEmpty()) {
                holding.remove(this);
                fill();
            }
            return buffer.peekFirst();
        }

        /** The records that are left. */
        public Stream<ConsumerRecord<byte[], byte[]>> stream() {
            return Stream.generate(() -> Optional.ofNullable(next()))
                    .takeWhile(Optional::isPresent)
                    .map(Optional::orElseThrow);
        }

        /** Goes on from where the cursor stands. */
        @Override
        public Iterator<ConsumerRecord<byte[], byte[]>> iterator() {
            return stream().iterator();
        }

        /** A {@link System#nanoTime} after all that it has given, or has found missing, was fetched. */
        public long fetchedAt() {
            return fetchedAt;
        }

        /** Skips to an offset, unless it is past it. */
        public void skipTo(long offset) {
            while (!buffer.isEmpty() && buffer.getFirst().offset() < offset) {
                buffer.removeFirst();
            }
            fetchedUpTo = Math.max(fetchedUpTo, offset);
        }

        /** Lets go of its records, which it fetches again if it is read on. */
        public void giveBack() {
            if (!buffer.isEmpty()) {
                fetchedUpTo = buffer.getFirst().offset();
                buffer.clear();
            }
            holding.remove(this);
        }

        private void fill() {
            long deadline = System.nanoTime() + TIMEOUT.toNanos();
            while (buffer.isEmpty() && fetchedUpTo < end) {
                if (fetchOrExplain()) {
                    deadline = System.nanoTime() + TIMEOUT.toNanos();
                } else if (System.nanoTime() - deadline > 0) {
                    throw new org.apache.kafka.common.errors.TimeoutException(
                            "Reading " + partition + " made no progress at offset " + fetchedUpTo);
                }
            }
        }

        private boolean fetchOrExplain() {
            try {
                return fetch();
            } catch (RecordDeserializationException e) {
                close();
                if (e.offset() < end) {
                    throw tooLarge(
                            e.offset(),
                            String.valueOf(requireNonNullElse(e.getCause(), e).getMessage()));
                }
                fetchedUpTo = end;
                return true;
            } catch (OutOfMemoryError e) {
                // Kafka shows no deserializer a record of headers alone, and allocates one before showing it.
                close();
                if (Objects.equals(settings.put(ConsumerConfig.MAX_POLL_RECORDS_CONFIG, 1), 1)) {
                    throw tooLarge(fetchedUpTo, "is too large for the heap");
                }
                return true;
            }
        }

        private KafkaException tooLarge(long offset, String why) {
            return new KafkaException("The record at " + partition + "@" + offset + " " + why);
        }

        private boolean fetch() {
            ShortStretches.Read ready = readAhead(partition, fetchedUpTo);
            makeRoom();
            // Cursors that are read in turn each take a share, or they would keep pushing each other out.
            long share = maxBufferBytes / 4 / (holding.size() + 1);
            long reached = Long.MAX_VALUE;
            List<ConsumerRecord<byte[], byte[]>> fetched = new ArrayList<>();
            bytes = 0;
            for (ConsumerRecord<byte[], byte[]> record : ready != null ? ready.records() : poll(share)) {
                if (record.offset() >= fetchedUpTo && record.offset() < end) {
                    if (bytes > share) {
                        reached = record.offset();
                        break;
                    }
                    fetched.add(record);
                    bytes += weightOf(record);
                }
            }
            fetchedAt = System.nanoTime();
            if (headers != null) {
                headers.restore(fetched, fetchedAt);
            }
            buffer.addAll(fetched);
            if (!buffer.isEmpty()) {
                holding.add(this);
            }
            long before = fetchedUpTo;
            long position = ready != null ? ready.offsets().to() : consumer().position(partition, TIMEOUT);
            fetchedUpTo = Math.max(before, Math.min(reached, position));
            return fetchedUpTo > before;
        }

        private Iterable<ConsumerRecord<byte[], byte[]>> poll(long share) {
            Consumer<byte[], byte[]> reader = consumer();
            if (!partition.equals(assigned)) {
                reader.assign(List.of(partition));
                assigned = partition;
                reader.seek(partition, fetchedUpTo);
            } else if (reader.position(partition, TIMEOUT) != fetchedUpTo) {
                reader.seek(partition, fetchedUpTo);
            }
            budget.allow(share);
            return reader.poll(Duration.ofMillis(100));
        }
    }
}
