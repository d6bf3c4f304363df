package dev.twinkafka.internal.control;

import static java.util.Objects.requireNonNull;

import dev.twinkafka.internal.cluster.Cluster;
import dev.twinkafka.internal.cluster.admin.AdminCalls;
import dev.twinkafka.internal.support.Threads;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.InterruptException;
import org.jspecify.annotations.Nullable;

/**
 * Follows one cluster's control topic as it is written, and keeps writing what its owner wants to be there. It has a
 * thread for each of the two, and outlasts any outage.
 */
public final class ControlLink implements AutoCloseable {

    /** What a link does. Both methods are called on its threads. */
    public interface Owner {

        /** @param old whether the record was there before the link began, and is over a minute old by its writer's clock */
        void read(ControlRecord record, boolean old);

        /** What to write now. It is asked again after each interval, each failure and each {@link #nudge}. */
        List<ControlRecord> due();
    }

    private static final long OLD_MS = TimeUnit.MINUTES.toMillis(1);
    private static final Duration AFTER_FAILURE = Duration.ofMillis(500);

    private final ControlTopic topic;
    private final Owner owner;
    private final Duration interval;
    private final Semaphore nudges = new Semaphore(0);
    private final List<Thread> threads;
    private volatile @Nullable Producer<byte[], byte[]> producer;
    private volatile @Nullable String readError;
    private volatile @Nullable String writeError;
    private volatile boolean closed;
    private volatile boolean required;

    public ControlLink(Cluster cluster, Duration interval, Owner owner) {
        this.topic = new ControlTopic(cluster);
        this.owner = owner;
        this.interval = interval;
        ThreadFactory factory = Threads.daemons("twin-kafka-control-" + cluster.alias() + "-");
        this.threads = List.of(factory.newThread(this::keepReading), factory.newThread(this::keepWriting));
    }

    public void start() {
        try {
            // On the caller's thread, since it looks up beans that the caller may be in the middle of creating.
            topic.cluster().consumerSettings();
            producer = topic.newProducer();
        } catch (KafkaException e) {
            writeError = topic.cluster().describe(e);
        }
        threads.forEach(Thread::start);
    }

    public void nudge() {
        nudges.release();
    }

    /** Why the topic cannot be read or written now; null if nothing is known against it. */
    public @Nullable String error() {
        return writeError != null ? writeError : readError;
    }

    /** @throws KafkaException unless all were acknowledged */
    public void write(List<ControlRecord> records) {
        Producer<byte[], byte[]> current = open();
        try {
            topic.write(current, records);
        } catch (InterruptException e) {
            throw e;
        } catch (KafkaException | IllegalStateException e) {
            discard(current);
            throw e instanceof KafkaException known ? known : new KafkaException(e);
        }
    }

    private synchronized Producer<byte[], byte[]> open() {
        if (!required) {
            topic.require();
            required = true;
        }
        Producer<byte[], byte[]> current = producer != null ? producer : topic.newProducer();
        producer = current;
        return current;
    }

    private synchronized void discard(Producer<byte[], byte[]> failed) {
        producer = producer == failed ? null : producer;
        required = false;
        failed.close(Duration.ZERO);
    }

    private void keepWriting() {
        try {
            while (!closed) {
                nudges.drainPermits();
                try {
                    open();
                    write(owner.due());
                    writeError = null;
                    nudges.tryAcquire(interval.toMillis(), TimeUnit.MILLISECONDS);
                } catch (RuntimeException e) {
                    writeError = topic.cluster().describe(e);
                    LockSupport.parkNanos(AFTER_FAILURE.toNanos());
                }
            }
        } catch (InterruptedException closing) {
            Thread.currentThread().interrupt();
        }
    }

    private void keepReading() {
        long began = System.currentTimeMillis();
        long next = 0;
        while (!closed) {
            Consumer<byte[], byte[]> consumer = null;
            try {
                if (!required) {
                    LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(20));
                    continue;
                }
                consumer = topic.newConsumer();
                consumer.assign(List.of(topic.partition()));
                consumer.seek(topic.partition(), next);
                long endAtStart = next > 0
                        ? 0
                        : requireNonNull(consumer.endOffsets(
                                        List.of(topic.partition()), Duration.ofMillis(AdminCalls.READ_TIMEOUT_MS))
                                .get(topic.partition()));
                while (!closed) {
                    for (ConsumerRecord<byte[], byte[]> record : consumer.poll(Duration.ofSeconds(1))) {
                        next = record.offset() + 1;
                        ControlRecord entry = ControlRecord.parse(record.key(), record.value(), record.offset());
                        if (entry != null) {
                            owner.read(entry, record.offset() < endAtStart && began - record.timestamp() > OLD_MS);
                        }
                    }
                    readError = null;
                }
            } catch (RuntimeException e) {
                readError = closed ? null : topic.cluster().describe(e);
                LockSupport.parkNanos(closed ? 0 : AFTER_FAILURE.toNanos());
            } finally {
                Thread.interrupted();
                if (consumer != null) {
                    consumer.close(CloseOptions.timeout(Duration.ZERO));
                }
            }
        }
    }

    /** Stops both threads, and then tries for a moment to write some last records. */
    public void close(List<ControlRecord> last) {
        closed = true;
        threads.forEach(Thread::interrupt);
        try {
            for (Thread thread : threads) {
                thread.join(2_000);
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        Producer<byte[], byte[]> current = producer;
        if (current != null) {
            boolean writes = required && !last.isEmpty();
            (writes ? last : List.<ControlRecord>of()).forEach(record -> current.send(topic.producerRecord(record)));
            current.close(Duration.ofSeconds(writes ? 1 : 0));
        }
    }

    @Override
    public void close() {
        close(List.of());
    }
}
