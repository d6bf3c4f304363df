package dev.twinkafka.bridge;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;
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
final class PipelinedProducer implements Outgoing.FailureListener {

    /** With the age that {@link Pipelining} allows a record, still well within the day for which a broker remembers. */
    private static final long PROOF_NANOS = TimeUnit.HOURS.toNanos(1);

    private record Probe(Outgoing outgoing, long sentAt) {

        /** One that sat out a long outage may be forgotten as soon as it is written. */
        boolean isProof(long now) {
            return outgoing.acknowledged() && now - sentAt < PROOF_NANOS;
        }
    }

    private final Producer<byte[], byte[]> producer;

    private final LongSupplier nanoClock;

    private final Thread owner = Thread.currentThread();

    private final Rejections rejections = new Rejections();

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
    boolean send(Outgoing outgoing) {
        if (rejections.first() != null) {
            return false;
        }
        BitSet partitions = proven.computeIfAbsent(outgoing.link.target(), topic -> new BitSet());
        int index = outgoing.partition() - Outgoing.ANY_PARTITION;
        if (!outgoing.sent()) {
            if (!partitions.get(index)) {
                Probe probe = probes.get(outgoing.destination());
                if (probe == null || !probe.isProof(nanoClock.getAsLong())) {
                    return (probe == null || !probe.outgoing().inFlight()) && probe(outgoing);
                }
                probes.remove(outgoing.destination());
                partitions.set(index);
            }
            return handOver(outgoing, this) && (outgoing.failure() == null || explain(outgoing));
        }
        return outgoing.acknowledged() || (outgoing.failure() != null && explain(outgoing));
    }

    private boolean probe(Outgoing outgoing) {
        probes.put(outgoing.destination(), new Probe(outgoing, nanoClock.getAsLong()));
        return handOver(outgoing, null) && outgoing.failure() != null && explain(outgoing);
    }

    private boolean handOver(Outgoing outgoing, Outgoing.@Nullable FailureListener listener) {
        try {
            outgoing.send(producer, listener);
            return true;
        } catch (RuntimeException e) {
            rejections.failed(e);
            return false;
        }
    }

    /** Deals with a failure that nothing was sent behind. Always false: the record has not gone. */
    private boolean explain(Outgoing outgoing) {
        Exception error = requireNonNull(outgoing.failure());
        outgoing.reset();
        probes.computeIfPresent(outgoing.destination(), (key, probe) -> probe.outgoing() == outgoing ? null : probe);
        Exception reason = error instanceof org.apache.kafka.common.errors.TimeoutException
                        && error.getCause() instanceof AuthorizationException denied
                ? denied
                : error;
        if (reason instanceof TopicAuthorizationException) {
            throw new Delivery.Refusal(reason);
        }
        if (outgoing.isToBlameFor(reason)) {
            outgoing.transfer.alone = true;
        } else if (!(reason instanceof org.apache.kafka.common.errors.TimeoutException)) {
            // A timeout only says that metadata or buffer space is not there yet.
            rejections.failed(reason);
        }
        return false;
    }

    @Override
    public void failed(Outgoing outgoing, Exception error) {
        if (Thread.currentThread() != owner) {
            boolean firstFailure = rejections.first() == null;
            rejections.failed(outgoing, error);
            if (firstFailure) {
                close();
            }
        }
    }

    void expireProofs() {
        long now = nanoClock.getAsLong();
        if (now - provenSince > PROOF_NANOS) {
            provenSince = now;
            proven.clear();
            probes.values().removeIf(probe -> probe.outgoing().acknowledged());
        }
    }

    Rejections rejections() {
        return rejections;
    }

    /** Drops what is unsent. On the poll thread it returns after the last callback. */
    void close() {
        producer.close(Duration.ZERO);
    }
}
