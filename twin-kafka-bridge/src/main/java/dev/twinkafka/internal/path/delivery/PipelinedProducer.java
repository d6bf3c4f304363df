package dev.twinkafka.internal.path.delivery;

import static java.util.Objects.requireNonNull;

import dev.twinkafka.internal.path.buffer.TargetRecord;
import java.time.Duration;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Map;
import java.util.function.LongSupplier;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.TopicAuthorizationException;
import org.jspecify.annotations.Nullable;

/**
 * A producer that sends without waiting and lets no record overtake a refused one.
 *
 * <p>A broker turns away what follows a refused batch, because its sequence number no longer fits, but
 * the producer would renumber it and try again. So the first failure closes the producer, on the
 * producer's own thread. A broker has no sequence to check until it has accepted one batch, so the first
 * record for each partition goes ahead alone, as a probe.
 */
final class PipelinedProducer implements TargetRecord.FailureListener {

    private record Probe(TargetRecord output, long sentAt) {

        /** One that sat out a long outage may be forgotten as soon as it is written. */
        boolean isProof(long now) {
            return output.acknowledged() && now - sentAt < Patience.PROOF_NANOS;
        }
    }

    private final Producer<byte[], byte[]> producer;

    private final LongSupplier nanoClock;

    private final Thread owner = Thread.currentThread();

    private final SendFailures sendFailures = new SendFailures();

    private final Map<String, BitSet> proven = new HashMap<>();

    private final Map<TopicPartition, Probe> probes = new HashMap<>();

    private long provenSince;

    PipelinedProducer(Producer<byte[], byte[]> producer, LongSupplier nanoClock) {
        this.producer = producer;
        this.nanoClock = nanoClock;
        this.provenSince = nanoClock.getAsLong();
    }

    /**
     * @return whether what follows this record may be sent
     * @throws Delivery.Refusal if its topic may not be written
     */
    boolean send(TargetRecord output) {
        if (sendFailures.first() != null) {
            return false;
        }
        BitSet partitions = proven.computeIfAbsent(output.link.target(), topic -> new BitSet());
        int index = output.partition() - TargetRecord.ANY_PARTITION;
        if (!output.sent()) {
            if (!partitions.get(index)) {
                Probe probe = probes.get(output.destination());
                if (probe == null || !probe.isProof(nanoClock.getAsLong())) {
                    return (probe == null || !probe.output().inFlight()) && probe(output);
                }
                probes.remove(output.destination());
                partitions.set(index);
            }
            return handOver(output, this) && (output.failure() == null || explain(output));
        }
        return output.acknowledged() || (output.failure() != null && explain(output));
    }

    private boolean probe(TargetRecord output) {
        probes.put(output.destination(), new Probe(output, nanoClock.getAsLong()));
        return handOver(output, null) && output.failure() != null && explain(output);
    }

    private boolean handOver(TargetRecord output, TargetRecord.@Nullable FailureListener listener) {
        try {
            output.send(producer, listener);
            return true;
        } catch (RuntimeException e) {
            sendFailures.failed(e);
            return false;
        }
    }

    /** Deals with a failure that nothing was sent behind. Always false: the record has not gone. */
    private boolean explain(TargetRecord output) {
        Exception error = requireNonNull(output.failure());
        output.reset();
        probes.computeIfPresent(output.destination(), (key, probe) -> probe.output() == output ? null : probe);
        Exception reason = error instanceof org.apache.kafka.common.errors.TimeoutException
                        && error.getCause() instanceof AuthorizationException denied
                ? denied
                : error;
        if (reason instanceof TopicAuthorizationException) {
            throw new Delivery.TargetUnavailableException(reason);
        }
        if (ProducerErrors.blames(output, reason)) {
            output.buffered.alone = true;
        } else if (!(reason instanceof org.apache.kafka.common.errors.TimeoutException)) {
            // A timeout only says that metadata or buffer space is not there yet.
            sendFailures.failed(reason);
        }
        return false;
    }

    @Override
    public void failed(TargetRecord output, Exception error) {
        if (Thread.currentThread() != owner) {
            boolean firstFailure = sendFailures.first() == null;
            sendFailures.failed(output, error);
            if (firstFailure) {
                close();
            }
        }
    }

    void expireProofs() {
        long now = nanoClock.getAsLong();
        if (now - provenSince > Patience.PROOF_NANOS) {
            provenSince = now;
            proven.clear();
            probes.values().removeIf(probe -> probe.output().acknowledged());
        }
    }

    SendFailures sendFailures() {
        return sendFailures;
    }

    /** Drops what is unsent. On the poll thread it returns after the last callback. */
    void close() {
        producer.close(Duration.ZERO);
    }
}
