package dev.twinkafka.internal.publish;

import dev.twinkafka.internal.cluster.Cluster;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.locks.ReentrantLock;
import org.apache.kafka.clients.producer.Callback;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.InterruptException;
import org.jspecify.annotations.Nullable;
import org.springframework.util.Assert;

/** A publisher's own producer: built on first use, and again after an error that left it unusable. */
public final class LazyProducer {

    private static final Duration CLOSE_TIMEOUT = Duration.ofSeconds(30);

    private final Cluster cluster;

    private final ReentrantLock lock = new ReentrantLock();

    private volatile @Nullable Producer<byte[], byte[]> producer;

    private boolean closed;

    LazyProducer(Cluster cluster) {
        this.cluster = cluster;
    }

    void send(ProducerRecord<byte[], byte[]> record, Callback callback) {
        Producer<byte[], byte[]> current = producer;
        if (current == null) {
            current = open();
        }
        try {
            current.send(record, callback);
        } catch (InterruptException ex) {
            throw ex;
        } catch (KafkaException ex) {
            // Errors of a record or a broker go to the callback. This one is the producer's own, and is for good.
            discard(current);
            throw ex;
        }
    }

    void close() {
        Producer<byte[], byte[]> last;
        lock.lock();
        try {
            closed = true;
            last = producer;
            producer = null;
        } finally {
            lock.unlock();
        }
        if (last != null) {
            last.close(CLOSE_TIMEOUT);
        }
    }

    public void flush() {
        Optional.ofNullable(producer).ifPresent(Producer::flush);
    }

    /** Hands over the producer, if there is one, for the caller to close. The next send makes a new one. */
    public @Nullable Producer<byte[], byte[]> detach() {
        Producer<byte[], byte[]> current = producer;
        producer = null;
        return current;
    }

    public Producer<byte[], byte[]> open() {
        lock.lock();
        try {
            Assert.state(!closed, "This KafkaPublisher is closed.");
            if (producer == null) {
                // With acks=0 a future would complete before any broker had the record.
                boolean unacknowledged = String.valueOf(
                                cluster.producerSettings().get("acks"))
                        .strip()
                        .equals("0");
                producer = cluster.createProducer(unacknowledged ? Map.of("acks", "all") : Map.of());
            }
            return producer;
        } finally {
            lock.unlock();
        }
    }

    private void discard(Producer<byte[], byte[]> broken) {
        lock.lock();
        try {
            if (producer == broken) {
                producer = null;
            }
        } finally {
            lock.unlock();
        }
        broken.close(Duration.ZERO);
    }
}
