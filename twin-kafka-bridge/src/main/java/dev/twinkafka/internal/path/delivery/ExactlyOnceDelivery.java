package dev.twinkafka.internal.path.delivery;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.twinkafka.internal.checkpoint.CheckpointFormat;
import dev.twinkafka.internal.checkpoint.OffsetNote;
import dev.twinkafka.internal.cluster.ClusterPair;
import dev.twinkafka.internal.cluster.admin.LogPosition;
import dev.twinkafka.internal.path.buffer.BufferedRecord;
import dev.twinkafka.internal.path.buffer.Lane;
import dev.twinkafka.internal.path.buffer.TargetRecord;
import dev.twinkafka.internal.problem.Problem;
import dev.twinkafka.internal.route.Route;
import dev.twinkafka.internal.status.Backoff;
import dev.twinkafka.internal.status.RouteErrors;
import dev.twinkafka.internal.topic.TargetTopics;
import io.micrometer.core.instrument.Clock;
import java.security.SecureRandom;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Collectors;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.errors.TopicAuthorizationException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Records and their source positions go into one transaction on the target, and a record is settled
 * when that commits. After any doubt the producer is dropped and every lane starts again from its
 * checkpoint, so nothing here has to know whether a commit went through.
 */
public final class ExactlyOnceDelivery implements Delivery {

    private static final Logger LOG = LoggerFactory.getLogger(ExactlyOnceDelivery.class);

    /** The epoch of a group that had no offsets of its own: any checkpoint outranks them. */
    private static final long ANY_EPOCH = 0;

    private static final int COMMIT_SHARE = 20;

    private static final long MAX_BACKLOG_INTERVAL_NANOS = TimeUnit.SECONDS.toNanos(1);

    private final Collection<Lane> lanes;
    private final Route route;
    private final ClusterPair clusters;
    private final RouteProducers producers;
    private final CheckpointLog log;
    /** Of the open transaction's records. */
    private final DeliveryCounts counts;

    private final RouteErrors errors;
    private final Clock clock;
    private final Backoff backoff;
    private final CodecSearch codecs;
    private final TargetDeletions deletions;

    private @Nullable TransactionalProducer transactions;
    private @Nullable String nextId;
    private long committedAt;
    private long backlogInterval;
    private volatile @Nullable Problem problem;

    public ExactlyOnceDelivery(
            Collection<Lane> lanes,
            Route route,
            ClusterPair clusters,
            RouteProducers producers,
            TargetTopics targets,
            CheckpointLog log,
            DeliveryCounts counts,
            RouteErrors errors,
            Clock clock) {
        this.lanes = lanes;
        this.route = route;
        this.clusters = clusters;
        this.producers = producers;
        this.log = log;
        this.counts = counts;
        this.errors = errors;
        this.clock = clock;
        this.backoff = new Backoff(clock);
        this.codecs = new CodecSearch(producers.codecs());
        this.deletions = new TargetDeletions(() -> targets.deletions() + log.replacements());
        this.committedAt = clock.monotonicTime();
    }

    /** An offset that something else committed, an operator or an at-least-once run, begins a new epoch and so outranks every checkpoint. */
    @Override
    public Long checkpointEpochAfter(@Nullable OffsetNote stored) {
        return stored == null
                ? ANY_EPOCH
                : requireNonNullElse(stored.checkpointEpoch(), new SecureRandom().nextLong() | 1);
    }

    @Override
    public Map<TopicPartition, LogPosition> takeOver(List<Lane> taken) {
        if (!clusters.identified() || backoff.waiting()) {
            return Map.of();
        }
        TransactionalProducer owner = transactions != null ? transactions : begin();
        try {
            commit(owner);
            Map<TopicPartition, CheckpointFormat.Checkpoint> checkpoints =
                    log.takeOver(owner, taken.stream().map(Lane::partition).collect(Collectors.toSet()));
            Map<TopicPartition, LogPosition> offsets = new HashMap<>();
            for (Lane lane : taken) {
                CheckpointFormat.Checkpoint checkpoint = checkpoints.get(lane.partition());
                long checkpointEpoch = requireNonNull(lane.checkpointEpoch());
                boolean counts = checkpoint != null
                        && !lane.topic().replaces(checkpoint.topicId())
                        && (checkpointEpoch == ANY_EPOCH || checkpointEpoch == checkpoint.checkpointEpoch());
                if (checkpoint != null
                        && counts
                        && checkpoint.mark() != null
                        && lane.note().state().mark() == null) {
                    lane.note().state(lane.note().state().withMark(checkpoint.mark()));
                }
                offsets.put(
                        lane.partition(),
                        checkpoint != null && counts ? checkpoint.position() : lane.settledPosition());
            }
            problem = null;
            return offsets;
        } catch (KafkaException | IllegalStateException e) {
            startOver(e);
            return Map.of();
        }
    }

    private TransactionalProducer begin() {
        log.require();
        // An id is kept until a producer has it, so that an outage does not leave the broker with hundreds.
        String id = nextId != null
                ? nextId
                : "twin." + CheckpointFormat.nameFor(route.source().group()) + "." + Uuid.randomUuid();
        nextId = id;
        try {
            TransactionalProducer begun =
                    new TransactionalProducer(producers, id, codecs.wanted(clock.monotonicTime()));
            transactions = begun;
            nextId = null;
            return begun;
        } catch (KafkaException e) {
            throw new KafkaException(
                    "it does not begin a transaction, which delivery: exactly-once needs (the transactional ids begin with "
                            + id.substring(0, id.lastIndexOf('.') + 1) + "): "
                            + clusters.target().describe(e));
        }
    }

    @Override
    public boolean send(Lane lane, BufferedRecord buffered) {
        TransactionalProducer current = transactions;
        if (current == null || current.sendFailures().first() != null || deletions.pending()) {
            return false;
        }
        try {
            if (buffered.alone) {
                return sendAlone(current, lane, buffered);
            }
            buffered.outputs().forEach(current::send);
            return true;
        } catch (OutOfMemoryError e) {
            // Some of its outputs may be in the transaction.
            current.sendFailures()
                    .failed(new KafkaException(
                            "The application ran out of memory at the record at " + buffered.name()));
            throw e;
        } catch (KafkaException | IllegalStateException e) {
            current.sendFailures().failed(e);
            return false;
        }
    }

    /** In a transaction of its own, so that a refusal aborts nothing else. */
    private boolean sendAlone(TransactionalProducer current, Lane lane, BufferedRecord buffered) {
        if (current.codec() != codecs.wanted(clock.monotonicTime())) {
            return false;
        }
        commit(current);
        try {
            buffered.outputs().forEach(current::send);
            current.send(checkpoint(lane, buffered.offset + 1));
            current.commit();
            codecs.sentAlone(clock.monotonicTime());
            return true;
        } catch (KafkaException e) {
            TargetRecord refused = buffered.outputs().stream()
                    .filter(output -> isVerdict(output, current.codec()))
                    .findFirst()
                    .orElseThrow(() -> e);
            Exception verdict = requireNonNull(refused.failure());
            current.abort();
            buffered.outputs().forEach(TargetRecord::reset);
            if (!current.codec().fellShort(verdict)) {
                throw ProducerErrors.blames(refused, verdict)
                        ? ProducerErrors.rejection(refused, verdict)
                        : new TargetUnavailableException(verdict);
            }
            if (!codecs.fellShort(lane.partition(), buffered.offset, current.codec(), clock.monotonicTime())) {
                throw ProducerErrors.tooLarge(refused);
            }
            lane.records().suspect(buffered.offset);
            return false;
        }
    }

    private static boolean isVerdict(TargetRecord output, Codec codec) {
        Exception failure = output.failure();
        return failure != null
                && (ProducerErrors.blames(output, failure)
                        || codec.fellShort(failure)
                        || failure instanceof TopicAuthorizationException);
    }

    @Override
    public void settle(long now, boolean urgent) {
        TransactionalProducer current = transactions;
        for (Lane lane : lanes) {
            lane.records().freeDelivered(BufferedRecord::acknowledged, counts);
        }
        boolean replace = deletions.due(lanes, now) || (current != null && current.codec() != codecs.wanted(now));
        if (current != null && (replace || urgent || current.sendFailures().first() != null || isDue(now))) {
            try {
                commit(current);
                if (replace) {
                    dropProducer();
                }
            } catch (KafkaException | IllegalStateException e) {
                startOver(e);
            }
        }
    }

    private boolean isDue(long now) {
        return now - committedAt >= Math.max(route.limits().commitInterval().toNanos(), backlogInterval);
    }

    private void commit(TransactionalProducer current) {
        long began = clock.monotonicTime();
        List<Lane> moved =
                lanes.stream().filter(ExactlyOnceDelivery::hasUncommitted).toList();

        if (current.sendFailures().first() == null) {
            moved.forEach(lane -> current.send(checkpoint(lane, lane.records().sentUpTo())));
        }
        requireEarlierCopies(current, moved);
        current.commit();
        committedAt = clock.monotonicTime();
        // Nothing is sent during a commit. With a backlog, keeping that pause a small share of the time is worth a
        // longer transaction.
        backlogInterval = moved.stream().anyMatch(lane -> lane.records().backlog())
                ? Math.min(MAX_BACKLOG_INTERVAL_NANOS, (committedAt - began) * COMMIT_SHARE)
                : 0;
        moved.forEach(lane -> lane.records().settle(buffered -> true, counts));
        moved.forEach(lane -> lane.targetLoss().transactionCommitted());
        if (counts.flush(committedAt)) {
            backoff.reset();
        }
    }

    /**
     * Where a lane's first copy in the transaction lands shows whether the target still has the earlier ones. If not, those
     * are written again, and these must not be visible before them. The commit would wait for that answer too.
     */
    private void requireEarlierCopies(TransactionalProducer current, List<Lane> moved) {
        long began = System.nanoTime();
        for (Lane lane : moved) {
            while (lane.targetLoss().awaitsFirstOfTransaction()
                    && lane.records().oldestSent() != null
                    && current.sendFailures().first() == null) {
                if (System.nanoTime() - began > TransactionalProducer.MAX_BLOCK.toNanos()) {
                    throw new KafkaException("it has not acknowledged records for over 10 s");
                }
                LockSupport.parkNanos(TimeUnit.MICROSECONDS.toNanos(200));
                lane.records().freeDelivered(BufferedRecord::acknowledged, counts);
            }
            if (lane.doubtsTarget()) {
                throw new KafkaException("it has lost copies of " + lane.partition());
            }
        }
    }

    private static boolean hasUncommitted(Lane lane) {
        return lane.records().sentUpTo() != lane.settled();
    }

    private ProducerRecord<byte[], byte[]> checkpoint(Lane lane, long offset) {
        return log.format()
                .position(
                        lane.partition(),
                        new CheckpointFormat.Checkpoint(
                                lane.topic().id(),
                                requireNonNull(lane.checkpointEpoch()),
                                lane.records().positionAt(offset),
                                lane.note().state().mark()));
    }

    /** Every lane is then taken over again, from its checkpoint. */
    private TransactionalProducer dropProducer() {
        TransactionalProducer dropped = requireNonNull(transactions);
        transactions = null;
        counts.discard();
        dropped.close();
        lanes.forEach(Lane::reset);
        return dropped;
    }

    private void startOver(RuntimeException error) {
        TransactionalProducer failed = dropProducer();
        List<BufferedRecord> suspects = failed.sendFailures().suspects();
        for (Lane lane : lanes) {
            suspects.stream()
                    .filter(buffered -> buffered.record.partition()
                                    == lane.partition().partition()
                            && buffered.record.topic().equals(lane.partition().topic()))
                    .forEach(buffered -> lane.records().suspect(buffered.offset));
        }
        if (suspects.isEmpty()) {
            problem = errors.outage(
                    clusters.target(), requireNonNullElse(failed.sendFailures().first(), error));
            backoff.waitLonger();
        }
    }

    /** Withdraws the claims, so that the next owner need not fence this producer and the lanes that it keeps. */
    @Override
    public void release(List<Lane> released) {
        TransactionalProducer current = transactions;
        if (current != null && !released.isEmpty()) {
            try {
                if (released.stream().anyMatch(ExactlyOnceDelivery::hasUncommitted)) {
                    throw new KafkaException("the partitions were lost with a transaction open");
                }
                // Only once nothing of theirs is left to commit: a withdrawal counts even if its own transaction
                // aborts.
                released.forEach(Lane::reset);
                commit(current);
                released.forEach(lane -> current.send(
                        log.format().deletion(new CheckpointFormat.Claim(lane.partition(), current.id()))));
                current.commit();
            } catch (KafkaException | IllegalStateException e) {
                LOG.debug(
                        "Route {} leaves its claims for the next owner to fence: {}",
                        route.id(),
                        clusters.target().describe(e));
                startOver(e);
            }
        }
        if (released.size() == lanes.size()) {
            problem = null;
        }
    }

    @Override
    public @Nullable Problem problem() {
        return problem;
    }

    @Override
    public void close() {
        if (transactions != null) {
            transactions.close();
            transactions = null;
        }
    }
}
