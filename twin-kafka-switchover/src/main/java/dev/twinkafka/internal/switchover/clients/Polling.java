package dev.twinkafka.internal.switchover.clients;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.twinkafka.internal.support.KafkaLine;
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

    private static final Duration FOR_RESULTS = Duration.ofSeconds(10);

    private final FollowingClients clients;

    private final Gate gate;

    private final String group;

    private final Consumer<Object, Object> consumer;

    private final Unacknowledged unacknowledged = new Unacknowledged();

    private final Pace pace = new Pace();

    /** Those that are paused here for one poll, and that the container has not paused meanwhile. */
    private final Set<TopicPartition> silenced = new HashSet<>();

    private @Nullable SkippedRecords skipped;

    private @Nullable PolledRecords inHand;

    private volatile Map<TopicPartition, Long> keptBack = Map.of();

    /** Whether the listener is being given records during a move, because it acknowledges only after further ones. */
    private boolean feeding;

    private boolean polledWithRecordsInHand;

    private boolean beingAssigned = true;

    private long trailingTriedAt = System.nanoTime();

    private volatile @Nullable ListenerLoop loop;

    private volatile boolean abandoned;

    private volatile boolean seeksWhenAssigned;

    private volatile String restsIn = "";

    private volatile @Nullable String commitFailure;

    private volatile @Nullable String memberId;

    private volatile long givenAt = System.nanoTime();

    private final boolean inContainer;

    Polling(FollowingClients clients, String group, boolean inContainer, Consumer<Object, Object> consumer) {
        this.inContainer = inContainer;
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
        pace.returned(System.nanoTime());
        inHand = null;
        polledWithRecordsInHand = false;
        keptBack = own.keptBack();
        if (own.acknowledgesByHand()) {
            unacknowledged.retain(consumer.assignment());
        }
        try {
            return pollFor(own, timeout);
        } finally {
            pace.left(System.nanoTime());
        }
    }

    private ConsumerRecords<Object, Object> pollFor(ListenerLoop own, Duration timeout) {
        long until = System.nanoTime() + TimeUnit.NANOSECONDS.convert(timeout);
        while (waitUntilListening(own)) {
            commitTrailingSkips(own);
            if (!feeding
                    && clients.hasJustMoved()
                    && own.awaitsOtherThreads()
                    && System.nanoTime() - givenAt < FOR_RESULTS.toNanos()) {
                // Partitions are taken away only inside a poll, and records whose results are outstanding would go to
                // another member too.
                LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(2));
                break;
            }
            ConsumerRecords<Object, Object> records =
                    fetch(Duration.ofNanos(Math.max(0, Math.min(SLICE.toNanos(), until - System.nanoTime()))));
            if (!records.isEmpty()) {
                return handOut(records, own);
            }
            if (feeding || !KafkaLine.nextOffsets(records).isEmpty() || System.nanoTime() - until >= 0) {
                return records;
            }
        }
        return ConsumerRecords.empty();
    }

    /** Returns false if the container is stopping, or has to run to take up acknowledgements. */
    private boolean waitUntilListening(ListenerLoop own) {
        feeding = feeding && owesAnswers() && !gate.isListening();
        Map<TopicPartition, Long> rewound = new HashMap<>();
        try {
            while (own.isPolling() && own.isRunning()) {
                if (!abandoned && gate.isListening()) {
                    return true;
                }
                String move = gate.moveHoldingListeners();
                if (abandoned || move.isEmpty()) {
                    LockSupport.parkNanos(WHILE_HELD.toNanos());
                } else if (feeding || waitsForMoreRecords()) {
                    feeding = true;
                    return true;
                } else if (!rest(own, move, rewound)) {
                    return false;
                }
            }
            return false;
        } finally {
            restsIn = "";
            if (!rewound.isEmpty() && !abandoned && own.isPolling()) {
                rewound.keySet().retainAll(own.keptBack().keySet());
                rewound.forEach(consumer::seek);
            }
        }
    }

    private boolean owesAnswers() {
        return unacknowledged.anyFromBefore(System.nanoTime(), keptBack).isPresent();
    }

    /** An answer that is far later than usual is taken to need further records, as with a listener that collects them. */
    private boolean waitsForMoreRecords() {
        return owesAnswers()
                && System.nanoTime() - givenAt > TimeUnit.SECONDS.toNanos(1) + 3 * unacknowledged.usualNanos()
                && unacknowledged.usualNanos() > 0;
    }

    /** @param rewound the positions that are to be restored if the move is called off */
    private boolean rest(ListenerLoop own, String move, Map<TopicPartition, Long> rewound) {
        try {
            if (!move.equals(restsIn) && hasFinished(own)) {
                // Kafka's auto-commit and Spring's fixTxOffsets would commit past what the container keeps back.
                own.keptBack().forEach((partition, first) -> {
                    rewound.computeIfAbsent(partition, key -> consumer.position(key, Positions.TIMEOUT));
                    consumer.seek(partition, first);
                });
                Positions.commit(consumer, own, Map.of(), (partition, offset) -> true);
                commitFailure = null;
                // A future that fails is acknowledged a moment before the failure is handed over.
                restsIn = hasFinished(own) ? move : "";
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
        return !own.awaitsOtherThreads() && !owesAnswers();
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
        // One that only fetches a given record, as KafkaTemplate.receive does, is no part of its group.
        if (skipped == null && (inContainer || memberId != null)) {
            skipped = clients.skippedRecords(group);
        }
        SkippedRecords skips = skipped;
        ConsumerRecords<Object, Object> records = pollKafka(timeout);
        boolean handedOut = false;
        try {
            // What was fetched before a freeze may since have been read on the other cluster.
            ConsumerRecords<Object, Object> kept = records.isEmpty() || (gate.isValid() && !abandoned)
                    ? (skips == null ? records : skips.filter(records, consumer))
                    : null;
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
        givenAt = System.nanoTime();
        if (own.acknowledgesByHand() && !own.takesOneAtATime()) {
            records.forEach(record -> unacknowledged.given(record, givenAt));
        }
        inHand = new PolledRecords(records, this);
        return inHand;
    }

    @Override
    public boolean goesOn() {
        ListenerLoop own = requireNonNull(loop);
        if (!own.takesOneAtATime()
                || (!abandoned
                        && (gate.isListening()
                                || (feeding && gate.isValid() && owesAnswers() && !own.hasAcknowledged())))) {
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
            pace.couldReturn(now);
            givenAt = now;
            if (own.acknowledgesByHand()) {
                unacknowledged.given(record, now);
            }
        }
    }

    /** Only once the container has committed all before them, so that no commit of its own can come later and be lower. */
    private void commitTrailingSkips(ListenerLoop own) {
        Map<TopicPartition, Long> trailing = skipped == null ? Map.of() : skipped.trailing();
        if (trailing.isEmpty()
                || System.nanoTime() - trailingTriedAt < TimeUnit.SECONDS.toNanos(1)
                || !hasFinished(own)) {
            return;
        }
        trailingTriedAt = System.nanoTime();
        trailing.keySet().retainAll(consumer.assignment());
        try {
            trailing.keySet()
                    .removeAll(Positions.commit(
                            consumer,
                            own,
                            keptBack,
                            (partition, offset) -> trailing.containsKey(partition)
                                    && offset >= requireNonNull(trailing.get(partition))));
        } catch (RetriableException | RebalanceInProgressException | CommitFailedException e) {
            LoggerFactory.getLogger(Switchover.class)
                    .debug("The group {} is yet to commit past skipped records: {}", group, clients.describe(e));
        }
    }

    /**
     * A stopping container drops what it has not delivered. Spring's {@code fixTxOffsets} would then commit past that, and
     * Kafka's auto-commit would commit nothing, since the container unsubscribes before it closes.
     */
    void beforeLeaving() {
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
                    Positions.commit(consumer, own, undelivered, (partition, offset) -> true);
                } catch (WakeupException ofTheStop) {
                    Positions.commit(consumer, own, undelivered, (partition, offset) -> true);
                }
            }
        } catch (KafkaException | IllegalStateException e) {
            LoggerFactory.getLogger(Switchover.class)
                    .warn("The group {} could not commit its last offsets: {}", group, clients.describe(e));
        }
    }

    void sought(TopicPartition partition, long offset) {
        seeksWhenAssigned |= beingAssigned;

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
                unacknowledged.committed(
                        (TopicPartition) partition, ((OffsetAndMetadata) offset).offset(), System.nanoTime());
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
        return pace.awaySince(time)
                .map(away -> "it has not come back from one " + unitOf(own) + " for " + away.toSeconds() + " s")
                .or(() -> Optional.of("it has results outstanding")
                        .filter(text -> givenAt - time <= 0 && own.awaitsOtherThreads()))
                .or(() ->
                        unacknowledged.anyFromBefore(time, keptBack).map(record -> "it has not acknowledged " + record))
                .orElse(null);
    }

    /** Why it is not expected to finish in time, by its last record or batch; null if it is. */
    @Nullable
    String slowerThan(Duration limit) {
        ListenerLoop own = loop;
        return own == null || pace.last().compareTo(limit) < 0
                ? null
                : "its last " + unitOf(own) + " took " + pace.last().toSeconds() + " s";
    }

    private static String unitOf(ListenerLoop loop) {
        return loop.takesOneAtATime() ? "record" : "poll";
    }

    @Nullable
    String commitFailure() {
        return commitFailure;
    }
}
