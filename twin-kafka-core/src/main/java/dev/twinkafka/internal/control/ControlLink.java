package dev.twinkafka.internal.control;

import static java.util.Objects.requireNonNullElseGet;

import dev.twinkafka.internal.cluster.Cluster;
import dev.twinkafka.internal.log.CompactedLog;
import dev.twinkafka.internal.support.Threads;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Semaphore;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.InterruptException;
import org.jspecify.annotations.Nullable;

/**
 * Follows one cluster's control topic and heartbeat topic, and keeps writing what its owner wants to be there. It has a
 * thread for each of the two jobs, and outlasts any outage and the deletion of either topic.
 */
public final class ControlLink {

    /** What a link does. All methods are called on its threads. */
    public interface Owner {

        /** @param old whether the record was there before the link began, and is over a minute old by its writer's clock */
        void read(ControlRecord record, boolean old);

        /** What to write now. It is asked again after each interval, each failure and each {@link #nudge}. */
        List<ControlRecord> due();

        /** Whether a record is written so often that it belongs in the heartbeat topic. */
        boolean isHeartbeat(ControlRecord record);

        /** Whether it is the one whose return is to prove that all earlier records have been read. */
        boolean isOwnHeartbeat(ControlRecord record);

        /** Whether the cluster answers, and has records from before the link began that are yet to be read. */
        void catchingUp(boolean behind);

        /** The heartbeat topic has been in use for a while, so any running instance has a heartbeat in it. */
        void established();

        /** A topic has been deleted. What remains is read again. */
        void lost();

        /** Whether nothing is to connect to the cluster for now. */
        boolean paused();
    }

    static final Duration AFTER_FAILURE = Duration.ofMillis(500);

    private final CompactedLog facts;

    /** For what is written every few seconds and matters only while it is new. */
    private final CompactedLog heartbeats;

    private final ControlFeed feed;

    private final Owner owner;

    private final Duration interval;

    private final Semaphore nudges = new Semaphore(0);

    private final List<Thread> threads;

    private final AtomicReference<@Nullable Producer<byte[], byte[]>> producer = new AtomicReference<>();

    private volatile @Nullable String writeError;

    private volatile boolean closed;

    private volatile boolean required;

    public ControlLink(Cluster cluster, Duration interval, Owner owner) {
        this.facts = ControlTopic.logOf(cluster, cluster.settings().controlTopic());
        this.heartbeats = ControlTopic.logOf(cluster, cluster.settings().heartbeatTopic());
        this.feed = new ControlFeed(facts, heartbeats, owner, () -> {
            // Its sends would wait out their timeout for a topic that is gone.
            Optional.ofNullable(producer.get()).ifPresent(this::discard);
            required = false;
            nudge();
        });
        this.owner = owner;
        this.interval = interval;
        ThreadFactory factory = Threads.daemons("twin-kafka-control-" + cluster.alias() + "-");
        this.threads = List.of(factory.newThread(this::keepReading), factory.newThread(this::keepWriting));
    }

    public void start() {
        try {
            // On the caller's thread, since it looks up beans that the caller may be in the middle of creating.
            facts.cluster().consumerSettings();
            producer.set(owner.paused() ? null : facts.newProducer());
        } catch (KafkaException e) {
            writeError = facts.cluster().describe(e);
        }
        threads.forEach(Thread::start);
    }

    public void nudge() {
        nudges.release();
    }

    /** Why the topics cannot be read or written now; null if nothing is known against it. */
    public @Nullable String error() {
        return writeError != null ? writeError : feed.error();
    }

    /**
     * Writes heartbeats last, so that they vouch for the rest.
     *
     * @throws KafkaException unless all were acknowledged
     */
    public void write(List<ControlRecord> records) {
        Producer<byte[], byte[]> current = open();
        try {
            CompactedLog.append(
                    current,
                    ControlTopic.entriesOf(facts, records.stream().filter(record -> !owner.isHeartbeat(record))));
            CompactedLog.append(
                    current, ControlTopic.entriesOf(heartbeats, records.stream().filter(owner::isHeartbeat)));
        } catch (InterruptException e) {
            throw e;
        } catch (KafkaException | IllegalStateException e) {
            discard(current);
            throw e instanceof KafkaException known ? known : new KafkaException(e);
        }
    }

    private synchronized Producer<byte[], byte[]> open() {
        if (!required) {
            ControlTopic.require(facts);
            ControlTopic.require(heartbeats);
            required = true;
        }
        Producer<byte[], byte[]> current = requireNonNullElseGet(producer.get(), facts::newProducer);
        producer.set(current);
        return current;
    }

    private void discard(Producer<byte[], byte[]> failed) {
        producer.compareAndSet(failed, null);
        required = false;
        failed.close(Duration.ZERO);
    }

    private void keepReading() {
        while (!closed) {
            feed.run(() -> !closed && !owner.paused());
            LockSupport.parkNanos(closed ? 0 : AFTER_FAILURE.toNanos());
        }
    }

    private void keepWriting() {
        try {
            while (!closed) {
                nudges.drainPermits();
                try {
                    if (owner.paused()) {
                        Optional.ofNullable(producer.get()).ifPresent(this::discard);
                    } else {
                        open();
                        write(owner.due());
                    }
                    writeError = null;
                    nudges.tryAcquire(interval.toMillis(), TimeUnit.MILLISECONDS);
                } catch (RuntimeException e) {
                    writeError = facts.cluster().describe(e);
                    LockSupport.parkNanos(AFTER_FAILURE.toNanos());
                }
            }
        } catch (InterruptedException closing) {
            Thread.currentThread().interrupt();
        }
    }

    /** Stops both threads, and then tries for a moment to write some last heartbeats. */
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
        Producer<byte[], byte[]> current = producer.getAndSet(null);
        if (current != null) {
            boolean writes = required && !last.isEmpty();
            if (writes) {
                ControlTopic.entriesOf(heartbeats, last.stream()).forEach(current::send);
            }
            current.close(Duration.ofSeconds(writes ? 1 : 0));
        }
    }
}
