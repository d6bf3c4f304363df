package dev.twinkafka.internal.switchover.clients;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.Objects.requireNonNullElseGet;

import dev.twinkafka.internal.sync.place.OffsetRanges;
import dev.twinkafka.switchover.Switchover;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.apache.kafka.clients.consumer.CommitFailedException;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.errors.InterruptException;
import org.apache.kafka.common.errors.RebalanceInProgressException;
import org.apache.kafka.common.errors.RetriableException;
import org.apache.kafka.common.errors.WakeupException;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * The polls of one following consumer. For a move it gives its listener nothing more, commits once that has finished, and
 * rests inside the poll with its partitions. So a move that is called off costs no restart and no rebalance. The consumer's
 * thread runs it, and any thread may ask how far it is.
 */
final class Polling implements PolledRecords.Taker {

    /** Kafka's only way to end a poll from outside could hit a commit instead. */
    private static final Duration SLICE = Duration.ofMillis(200);

    private static final Duration WHILE_HELD = Duration.ofMillis(20);

    private final FollowingClients clients;

    private final Gate gate;

    private final String group;

    private final Consumer<Object, Object> consumer;

    private final Unacknowledged unacknowledged = new Unacknowledged();

    private final Positions positions = new Positions();

    /** Those that are paused here for one poll, and that the container has not paused meanwhile. */
    private final Set<TopicPartition> silenced = new HashSet<>();

    private @Nullable SkippedRecords skipped;

    private @Nullable PolledRecords inHand;

    private Map<TopicPartition, Long> keptBack = Map.of();

    private boolean polledWithRecordsInHand;

    private boolean beingAssigned = true;

    private long trailingTriedAt = System.nanoTime();

    private volatile @Nullable ListenerLoop loop;

    private volatile boolean abandoned;

    private volatile boolean seeksWhenAssigned;

    private volatile String restsIn = "";

    private volatile @Nullable String commitFailure;

    private volatile @Nullable String memberId;

    private volatile boolean busy;

    private volatile long busySince = System.nanoTime();

    private volatile long lastBusyNanos;

    Polling(FollowingClients clients, String group, Consumer<Object, Object> consumer) {
        this.clients = clients;
        this.gate = clients.gate();
        this.group = group;
        this.consumer = consumer;
    }

    ConsumerRecords<Object, Object> poll(Duration timeout) {
        ListenerLoop own = loop;
        if (own == null || !own.isPolling()) {
            polledWithRecordsInHand = true;
            if (abandoned || !gate.isValid()) {
                LockSupport.parkNanos(WHILE_HELD.toNanos());
                return ConsumerRecords.empty();
            }
            return fetch(timeout);
        }
        finishUnit();
        inHand = null;
        polledWithRecordsInHand = false;
        keptBack = own.keptBack();
        if (own.acknowledgesByHand()) {
            keptBack.forEach(unacknowledged::toBeGivenAgain);
            unacknowledged.retain(consumer.assignment());
        }
        long until = System.nanoTime() + TimeUnit.NANOSECONDS.convert(timeout);
        while (waitUntilListening(own)) {
            commitTrailingSkips(own);
            ConsumerRecords<Object, Object> records =
                    fetch(Duration.ofNanos(Math.max(0, Math.min(SLICE.toNanos(), until - System.nanoTime()))));
            if (!records.isEmpty()) {
                return handOut(records, own);
            }
            if (!records.nextOffsets().isEmpty() || System.nanoTime() - until >= 0) {
                return records;
            }
        }
        return ConsumerRecords.empty();
    }

    /** Returns false if the container is stopping, or has to run to take up acknowledgements. */
    private boolean waitUntilListening(ListenerLoop own) {
        try {
            while (own.isPolling() && (abandoned || !gate.isListening())) {
                String move = gate.moveHoldingListeners();
                if (abandoned || move.isEmpty()) {
                    LockSupport.parkNanos(WHILE_HELD.toNanos());
                } else if (!rest(own, move)) {
                    return false;
                }
            }
            return own.isPolling();
        } finally {
            restsIn = "";
        }
    }

    private boolean rest(ListenerLoop own, String move) {
        try {
            if (!move.equals(restsIn) && hasFinished(own)) {
                positions.commit(consumer, own, own.keptBack(), (partition, offset) -> true);
                commitFailure = null;
                restsIn = move;
                clients.onProgress();
            }
        } catch (WakeupException e) {
            return true;
        } catch (InterruptException e) {
            throw e;
        } catch (KafkaException e) {
            commitFailure = clients.describe(e);
        }
        stayInGroup();
        return move.equals(restsIn) || hasFinished(own);
    }

    private boolean hasFinished(ListenerLoop own) {
        return !own.awaitsOtherThreads()
                && unacknowledged.anyFromBefore(System.nanoTime()).isEmpty();
    }

    /** A rebalance needs every member to poll. */
    private void stayInGroup() {
        silenced.addAll(consumer.assignment());
        silenced.removeAll(consumer.paused());
        consumer.pause(silenced);
        try {
            new PolledRecords(pollKafka(WHILE_HELD), this).giveBack(consumer);
        } catch (WakeupException e) {
            LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(1));
        } finally {
            silenced.retainAll(consumer.assignment());
            consumer.resume(silenced);
            silenced.clear();
        }
    }

    private ConsumerRecords<Object, Object> pollKafka(Duration timeout) {
        beingAssigned = true;
        try {
            return consumer.poll(timeout);
        } finally {
            beingAssigned = false;
            if (memberId != null) {
                String id = consumer.groupMetadata().memberId();
                memberId = id.isEmpty() ? memberId : id;
            }
        }
    }

    private ConsumerRecords<Object, Object> fetch(Duration timeout) {
        skipped = requireNonNullElseGet(skipped, () -> clients.skippedRecords(group));
        ConsumerRecords<Object, Object> records = pollKafka(timeout);
        boolean handedOut = false;
        try {
            // What was fetched before a freeze may since have been read on the other cluster.
            ConsumerRecords<Object, Object> kept =
                    records.isEmpty() || (gate.isValid() && !abandoned) ? skipped.filter(records, consumer) : null;
            handedOut = kept != null;
            return requireNonNullElse(kept, ConsumerRecords.empty());
        } catch (RetriableException e) {
            return ConsumerRecords.empty();
        } finally {
            if (!handedOut) {
                new PolledRecords(records, this).giveBack(consumer);
            }
        }
    }

    private ConsumerRecords<Object, Object> handOut(ConsumerRecords<Object, Object> records, ListenerLoop own) {
        busySince = System.nanoTime();
        busy = true;
        if (own.acknowledgesByHand() && !own.takesOneAtATime()) {
            records.forEach(record -> unacknowledged.given(record, busySince));
        }
        inHand = new PolledRecords(records, this);
        return inHand;
    }

    @Override
    public boolean goesOn() {
        if (!requireNonNull(loop).takesOneAtATime() || (!abandoned && gate.isListening())) {
            return true;
        }
        requireNonNull(inHand).giveBack(consumer);
        return false;
    }

    @Override
    public void took(ConsumerRecord<Object, Object> record) {
        ListenerLoop own = requireNonNull(loop);
        if (own.takesOneAtATime()) {
            long now = System.nanoTime();
            lastBusyNanos = now - busySince;
            busySince = now;
            if (own.acknowledgesByHand()) {
                unacknowledged.given(record, now);
            }
        }
    }

    private void finishUnit() {
        if (busy) {
            lastBusyNanos = System.nanoTime() - busySince;
            busy = false;
        }
    }

    /** Only once the container has committed all before them, so that no commit of its own can come later and be lower. */
    private void commitTrailingSkips(ListenerLoop own) {
        Map<TopicPartition, OffsetRanges.Range> trailing = skipped == null ? Map.of() : skipped.trailing();
        if (trailing.isEmpty()
                || System.nanoTime() - trailingTriedAt < TimeUnit.SECONDS.toNanos(1)
                || !hasFinished(own)) {
            return;
        }
        trailingTriedAt = System.nanoTime();
        trailing.keySet().retainAll(consumer.assignment());
        try {
            trailing.keySet()
                    .removeAll(positions.commit(
                            consumer,
                            own,
                            keptBack,
                            (partition, offset) -> trailing.containsKey(partition)
                                    && offset
                                            >= requireNonNull(trailing.get(partition))
                                                    .from()));
        } catch (RetriableException | RebalanceInProgressException | CommitFailedException e) {
            LoggerFactory.getLogger(Switchover.class)
                    .debug("The group {} is yet to commit past skipped records: {}", group, clients.describe(e));
        }
    }

    /**
     * A stopping container drops what it has not delivered. Spring's {@code fixTxOffsets} would then commit past that, and
     * Kafka's auto-commit would commit nothing, since the container unsubscribes before it closes.
     */
    void beforeUnsubscribing() {
        ListenerLoop own = loop;
        if (own == null || polledWithRecordsInHand) {
            return;
        }
        try {
            Optional.ofNullable(inHand).ifPresent(records -> records.giveBack(consumer));
            if (own.commitsAutomatically() && own.isInExpectedState()) {
                Map<TopicPartition, Long> undelivered = new HashMap<>(own.keptBack());
                undelivered.putAll(keptBack);
                try {
                    positions.commit(consumer, own, undelivered, (partition, offset) -> true);
                } catch (WakeupException ofTheStop) {
                    positions.commit(consumer, own, undelivered, (partition, offset) -> true);
                }
            }
        } catch (KafkaException | IllegalStateException e) {
            LoggerFactory.getLogger(Switchover.class)
                    .warn("The group {} could not commit its last offsets: {}", group, clients.describe(e));
        }
    }

    void sought(TopicPartition partition, long offset) {
        seeksWhenAssigned |= beingAssigned;
        positions.sought(partition);
        unacknowledged.toBeGivenAgain(partition, offset);
        Optional.ofNullable(inHand).ifPresent(PolledRecords::sought);
    }

    /**
     * A commit that fails still shows an acknowledgement, and the last commit is made here.
     *
     * @param offsets null for all that was polled
     */
    void committing(@Nullable Map<?, ?> offsets) {
        if (offsets == null) {
            unacknowledged.retain(Set.of());
        } else {
            offsets.forEach((partition, offset) -> {
                positions.committed((TopicPartition) partition);
                unacknowledged.committed((TopicPartition) partition, ((OffsetAndMetadata) offset).offset());
            });
        }
    }

    void pausedOrResumed(Collection<?> partitions) {
        partitions.forEach(silenced::remove);
    }

    void excuse(ConsumerRecord<?, ?> record) {
        unacknowledged.excused(record);
    }

    void subscribed() {
        memberId = "joining-" + Uuid.randomUuid();
    }

    @Nullable
    String memberId() {
        return memberId;
    }

    void belongsTo(ListenerLoop value) {
        loop = value;
    }

    @Nullable
    ListenerLoop loop() {
        return loop;
    }

    void abandon() {
        abandoned = true;
    }

    boolean isAbandoned() {
        return abandoned;
    }

    boolean seeksWhenAssigned() {
        return seeksWhenAssigned;
    }

    boolean restsIn(String move) {
        return move.equals(restsIn);
    }

    /** What it has been doing since before some time, which would keep it from resting; null if nothing. */
    @Nullable
    String unfinishedSince(long time) {
        ListenerLoop own = loop;
        if (own == null) {
            return "it has not started";
        }
        if (busySince - time <= 0 && (busy || own.awaitsOtherThreads())) {
            return "it has been in one " + unitOf(own) + " for "
                    + TimeUnit.NANOSECONDS.toSeconds(System.nanoTime() - busySince) + " s";
        }
        return unacknowledged
                .anyFromBefore(time)
                .map(record -> "it has not acknowledged " + record)
                .orElse(null);
    }

    /** Why it is not expected to finish in time, by its last record or batch; null if it is. */
    @Nullable
    String slowerThan(Duration limit) {
        ListenerLoop own = loop;
        return own == null
                        || lastBusyNanos < limit.toNanos()
                        || (!busy && System.nanoTime() - busySince > 2 * lastBusyNanos)
                ? null
                : "its last " + unitOf(own) + " took " + TimeUnit.NANOSECONDS.toSeconds(lastBusyNanos) + " s";
    }

    private static String unitOf(ListenerLoop loop) {
        return loop.takesOneAtATime() ? "record" : "poll's records";
    }

    @Nullable
    String commitFailure() {
        return commitFailure;
    }
}
