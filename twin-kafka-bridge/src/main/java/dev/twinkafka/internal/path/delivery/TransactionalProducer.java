package dev.twinkafka.internal.path.delivery;

import dev.twinkafka.internal.path.buffer.TargetRecord;
import java.time.Duration;
import java.util.concurrent.Future;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.KafkaException;

/**
 * One transactional producer, under an id that is never used again: once fenced, it stays so. The poll
 * thread owns it.
 */
final class TransactionalProducer implements TargetRecord.FailureListener {

    /** The longest that any one call holds the poll thread. */
    static final Duration MAX_BLOCK = Duration.ofSeconds(10);

    private final String id;

    private final Codec codec;

    private final Producer<byte[], byte[]> producer;

    private SendFailures sendFailures = new SendFailures();

    private boolean open;

    /** @throws KafkaException if the target does not answer or does not allow transactions */
    TransactionalProducer(RouteProducers producers, String id, Codec codec) {
        this.id = id;
        this.codec = codec;
        this.producer = producers.transactional(id, codec, MAX_BLOCK);
        try {
            producer.initTransactions();
        } catch (KafkaException e) {
            close();
            throw e;
        }
    }

    String id() {
        return id;
    }

    Codec codec() {
        return codec;
    }

    SendFailures sendFailures() {
        return sendFailures;
    }

    void send(TargetRecord output) {
        begin();
        output.send(producer, this);
    }

    Future<RecordMetadata> send(ProducerRecord<byte[], byte[]> bookkeeping) {
        begin();
        return producer.send(bookkeeping);
    }

    private void begin() {
        if (!open) {
            producer.beginTransaction();
            open = true;
        }
    }

    /** @throws KafkaException if any send failed or the outcome is unknown */
    void commit() {
        Exception failure = sendFailures.first();
        if (failure != null) {
            throw new KafkaException(failure);
        }
        if (open) {
            producer.commitTransaction();
            open = false;
        }
    }

    /** Only after the target refused a record: any other failure leaves the producer past use. */
    void abort() {
        producer.abortTransaction();
        open = false;
        sendFailures = new SendFailures();
    }

    @Override
    public void failed(TargetRecord output, Exception error) {
        sendFailures.failed(output, error);
    }

    void close() {
        producer.close(Duration.ZERO);
    }
}
