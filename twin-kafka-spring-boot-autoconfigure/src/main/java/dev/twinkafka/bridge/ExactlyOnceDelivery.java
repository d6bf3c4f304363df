package dev.twinkafka.bridge;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.twinkafka.mirror.LogPosition;
import dev.twinkafka.mirror.OffsetNote;
import dev.twinkafka.mirror.Problem;
import java.security.SecureRandom;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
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
final class ExactlyOnceDelivery implements Delivery {

    private static final Logger LOG = LoggerFactory.getLogger(ExactlyOnceDelivery.class);

    /** The era of a group that had no offsets of its own: any checkpoint outranks them. */
    private static final long ANY_ERA = 0;

    private static final int COMMIT_SHARE = 20;

    private static final long MAX_BACKLOG_INTERVAL_NANOS = TimeUnit.SECONDS.toNanos(1);

    private final RouteContext context;

    private final Collection<Lane> lanes;

    private final String clientId;

    /** Counts the open transaction's records, and is dropped with it. */
    private RouteMetrics.Tally tally;

    private final Backoff backoff = new Backoff();

    private final CodecSearch codecs;

    private final Withdrawals withdrawals;

    private @Nullable CheckpointLog log;

    private @Nullable Transactions transactions;

    private @Nullable String nextId;

    private long committedAt = System.nanoTime();

    private long backlogInterval;

    private volatile @Nullable Problem problem;

    ExactlyOnceDelivery(RouteContext context, Collection<Lane> lanes, String clientId) {
        this.context = context;
        this.lanes = lanes;
        this.clientId = clientId;
        this.codecs = new CodecSearch(Codec.allowedBy(context.target().producerSettings()));
        this.withdrawals = new Withdrawals(() ->
                context.targets().withdrawals() + context.checkpointTopic().replacements());
        this.tally = context.metrics().newTally();
    }

    /** An offset that something else committed, an operator or an at-least-once run, begins a new era and so outranks every checkpoint. */
    @Override
    public Long eraAfter(@Nullable OffsetNote stored) {
        return stored == null ? ANY_ERA : requireNonNullElse(stored.era(), new SecureRandom().nextLong() | 1);
    }

    @Override
    public Map<TopicPartition, LogPosition> takeOver(List<Lane> taken) {
        if (!context.watch().clustersIdentified() || backoff.waiting(System.nanoTime())) {
            return Map.of();
        }
        Transactions owner = transactions != null ? transactions : begin();
        try {
            commit(owner);
            Map<TopicPartition, CheckpointFormat.Checkpoint> checkpoints = log().takeOver(
                            owner, taken.stream().map(lane -> lane.partition).collect(Collectors.toSet()));
            Map<TopicPartition, LogPosition> offsets = new HashMap<>();
            for (Lane lane : taken) {
                CheckpointFormat.Checkpoint checkpoint = checkpoints.get(lane.partition);
                long era = requireNonNull(lane.era);
                boolean counts = checkpoint != null
                        && !lane.topic().replaces(checkpoint.topicId())
                        && (era == ANY_ERA || era == checkpoint.era());
                offsets.put(
                        lane.partition,
                        checkpoint != null && counts ? checkpoint.position() : lane.positionAt(lane.settled()));
            }
            problem = null;
            return offsets;
        } catch (KafkaException | IllegalStateException e) {
            startOver(e);
            return Map.of();
        }
    }

    private Transactions begin() {
        context.checkpointTopic().require();
        // An id is kept until a producer has it, so that an outage does not leave the broker with hundreds.
        String id = nextId != null
                ? nextId
                : "twin." + CheckpointFormat.nameFor(context.route().source().group()) + "." + Uuid.randomUuid();
        nextId = id;
        try {
            Transactions begun = new Transactions(context, clientId, id, codecs.wanted(System.nanoTime()));
            transactions = begun;
            nextId = null;
            return begun;
        } catch (KafkaException e) {
            throw new KafkaException(
                    "it does not begin a transaction, which delivery: exactly-once needs (the transactional ids begin with "
                            + id.substring(0, id.lastIndexOf('.') + 1) + "): "
                            + context.target().describe(e));
        }
    }

    @Override
    public boolean send(Lane lane, Transfer transfer) {
        Transactions current = transactions;
        if (current == null || current.rejections().first() != null || withdrawals.pending()) {
            return false;
        }
        try {
            if (transfer.alone) {
                return sendAlone(current, lane, transfer);
            }
            transfer.outputs().forEach(current::send);
            return true;
        } catch (OutOfMemoryError e) {
            // Some of its outputs may be in the transaction.
            current.rejections()
                    .failed(new KafkaException(
                            "The application ran out of memory at the record at " + transfer.name()));
            throw e;
        } catch (KafkaException | IllegalStateException e) {
            current.rejections().failed(e);
            return false;
        }
    }

    /** In a transaction of its own, so that a refusal aborts nothing else. */
    private boolean sendAlone(Transactions current, Lane lane, Transfer transfer) {
        if (current.codec() != codecs.wanted(System.nanoTime())) {
            return false;
        }
        commit(current);
        try {
            transfer.outputs().forEach(current::send);
            current.send(checkpoint(lane, transfer.offset + 1));
            current.commit();
            codecs.sentAlone(System.nanoTime());
            return true;
        } catch (KafkaException e) {
            Outgoing refused = transfer.outputs().stream()
                    .filter(outgoing -> isVerdict(outgoing, current.codec()))
                    .findFirst()
                    .orElseThrow(() -> e);
            Exception verdict = requireNonNull(refused.failure());
            current.abort();
            transfer.outputs().forEach(Outgoing::reset);
            if (!current.codec().fellShort(verdict)) {
                throw refused.isToBlameFor(verdict) ? Faults.rejection(refused, verdict) : new Refusal(verdict);
            }
            if (!codecs.fellShort(lane.partition, transfer.offset, current.codec(), System.nanoTime())) {
                throw Faults.tooLarge(refused);
            }
            lane.suspects.add(transfer.offset);
            return false;
        }
    }

    private static boolean isVerdict(Outgoing outgoing, Codec codec) {
        Exception failure = outgoing.failure();
        return failure != null
                && (outgoing.isToBlameFor(failure)
                        || codec.fellShort(failure)
                        || failure instanceof TopicAuthorizationException);
    }

    @Override
    public void settle(long now, boolean urgent) {
        Transactions current = transactions;
        for (Lane lane : lanes) {
            lane.letGo(Transfer::acknowledged, tally);
        }
        boolean replace = withdrawals.due(lanes, now) || (current != null && current.codec() != codecs.wanted(now));
        if (current != null && (replace || urgent || current.rejections().first() != null || isDue(now))) {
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
        return now - committedAt
                >= Math.max(context.route().pace().commitInterval().toNanos(), backlogInterval);
    }

    private void commit(Transactions current) {
        long began = System.nanoTime();
        List<Lane> moved =
                lanes.stream().filter(ExactlyOnceDelivery::hasUncommitted).toList();
        if (current.rejections().first() == null) {
            moved.forEach(lane -> current.send(checkpoint(lane, lane.sentUpTo())));
        }
        current.commit();
        committedAt = System.nanoTime();
        // Nothing is sent during a commit. With a backlog, keeping that pause a small share of the time is worth a
        // longer transaction.
        backlogInterval = moved.stream().anyMatch(lane -> lane.behind)
                ? Math.min(MAX_BACKLOG_INTERVAL_NANOS, (committedAt - began) * COMMIT_SHARE)
                : 0;
        moved.forEach(lane -> lane.settle(transfer -> true, tally));
        if (tally.flush(committedAt)) {
            backoff.reset();
        }
    }

    private static boolean hasUncommitted(Lane lane) {
        return lane.positioned() && lane.sentUpTo() != lane.settled();
    }

    private ProducerRecord<byte[], byte[]> checkpoint(Lane lane, long offset) {
        return log().format()
                .position(
                        lane.partition,
                        new CheckpointFormat.Checkpoint(
                                lane.topic().id(), requireNonNull(lane.era), lane.positionAt(offset)));
    }

    /** Every lane is then taken over again, from its checkpoint. */
    private Transactions dropProducer() {
        Transactions dropped = requireNonNull(transactions);
        transactions = null;
        tally = context.metrics().newTally();
        dropped.close();
        lanes.forEach(Lane::reset);
        return dropped;
    }

    private void startOver(RuntimeException error) {
        Transactions failed = dropProducer();
        List<Transfer> suspects = failed.rejections().suspects();
        for (Lane lane : lanes) {
            suspects.stream()
                    .filter(transfer -> transfer.record.partition() == lane.partition.partition()
                            && transfer.record.topic().equals(lane.partition.topic()))
                    .forEach(transfer -> lane.suspects.add(transfer.offset));
        }
        if (suspects.isEmpty()) {
            problem = context.outage(
                    context.target(), requireNonNullElse(failed.rejections().first(), error));
            backoff.waitLonger();
        }
    }

    /** Withdraws the claims, so that the next owner need not fence this producer and the lanes that it keeps. */
    @Override
    public void release(List<Lane> released) {
        Transactions current = transactions;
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
                        log().format().deletion(new CheckpointFormat.Claim(lane.partition, current.id()))));
                current.commit();
            } catch (KafkaException | IllegalStateException e) {
                LOG.debug(
                        "{} leaves its claims for the next owner to fence: {}",
                        clientId,
                        context.target().describe(e));
                startOver(e);
            }
        }
        if (released.size() == lanes.size()) {
            problem = null;
        }
    }

    private CheckpointLog log() {
        if (log == null) {
            log = new CheckpointLog(context, clientId);
        }
        return log;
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
