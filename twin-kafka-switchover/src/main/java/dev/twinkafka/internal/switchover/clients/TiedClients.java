package dev.twinkafka.internal.switchover.clients;

import static java.util.Objects.requireNonNull;

import dev.twinkafka.internal.cluster.admin.AdminCalls;
import dev.twinkafka.internal.support.KafkaLine;
import dev.twinkafka.internal.support.Waits;
import dev.twinkafka.internal.switchover.protocol.MoveLogs;
import dev.twinkafka.switchover.Switchover;
import java.lang.reflect.Method;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.LockSupport;
import java.util.function.UnaryOperator;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.consumer.CommitFailedException;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.producer.Callback;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.errors.InterruptException;
import org.apache.kafka.common.errors.ProducerFencedException;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * The clients of one run of a {@code RebuiltClient}, which stay with the cluster that they were made for. They read and
 * write only while that is known to be active. Any thread may use it.
 */
public final class TiedClients implements Sender {

    private static final Duration LOOK = Duration.ofMillis(20);
    private static final Duration LEAVING = Duration.ofSeconds(5);
    private static final Duration DRAINING = Duration.ofSeconds(2);

    private final FollowingClients clients;
    private final boolean onStandby;
    private final Set<Producer<byte[], byte[]>> producers = ConcurrentHashMap.newKeySet();
    private final Set<Admin> admins = ConcurrentHashMap.newKeySet();
    /** Each with its member id, or a stand-in until it has one. */
    private final Map<Consumer<byte[], byte[]>, String> members = new ConcurrentHashMap<>();

    private final Set<Consumer<byte[], byte[]>> lingering = ConcurrentHashMap.newKeySet();

    /** Those that have come back for more records since the rest began. */
    private final Set<Consumer<byte[], byte[]>> drained = ConcurrentHashMap.newKeySet();
    /** By thread, why its last commit failed. */
    private final Map<Thread, String> commitFailures = new ConcurrentHashMap<>();
    /** The threads that have been given records, and those that have sent some, since they last committed. */
    private final Set<Thread> haveRead = ConcurrentHashMap.newKeySet();

    private final Set<Thread> haveSent = ConcurrentHashMap.newKeySet();
    private volatile long epoch;
    private volatile boolean resting;
    private volatile boolean abandoned;

    public TiedClients(FollowingClients clients, MoveLogs.Active active) {
        this.clients = clients;
        this.onStandby = active.onStandby();
        this.epoch = active.epoch();
    }

    public boolean onStandby() {
        return onStandby;
    }

    /** Whether the application has moved away, or away and back, since they were made. */
    public boolean areLeftBehind() {
        MoveLogs.Active active = requireNonNull(clients.gate().state().active());
        long known = epoch;
        if (active.epoch() == known + 1 && active.onStandby() == onStandby) {
            epoch = active.epoch();
        }
        return active.onStandby() != onStandby || active.epoch() > known + 1;
    }

    /**
     * Waits for as long as it takes, since an error would end the thread for good.
     *
     * @throws ProducerFencedException once they are abandoned
     */
    private void awaitTurn() {
        while (!abandoned && (!clients.gate().isValid() || areLeftBehind())) {
            LockSupport.parkNanos(LOOK.toNanos());
            if (Thread.currentThread().isInterrupted()) {
                throw new InterruptException("Interrupted while the active cluster was not known");
            }
        }
        if (abandoned) {
            throw new ProducerFencedException("The application has left this client's cluster");
        }
    }

    /** What one consumer of a group is to make of each poll: it keeps from the group what that has had. */
    public UnaryOperator<ConsumerRecords<Object, Object>> filterFor(String group) {
        SkippedRecords skipped = clients.skippedRecords(group);
        return records -> {
            if (records.isEmpty()) {
                return records;
            }
            try {
                awaitTurn();
            } catch (ProducerFencedException left) {
                return ConsumerRecords.empty();
            }
            haveRead.add(Thread.currentThread());
            return skipped.filter(records, null);
        };
    }

    @SuppressWarnings("unchecked")
    public Producer<byte[], byte[]> watch(Producer<byte[], byte[]> producer, boolean acknowledgesEarly) {
        producers.add(producer);
        clients.senders().add(this);
        return proxy(Producer.class, (method, arguments) -> {
            switch (method.getName()) {
                case "send" -> {
                    awaitTurn();
                    ProducerRecord<byte[], byte[]> record =
                            (ProducerRecord<byte[], byte[]>) requireNonNull(arguments)[0];
                    Callback callback = arguments.length > 1 ? (Callback) arguments[1] : null;
                    clients.noteWritten(record.topic());
                    if (!haveSent.contains(Thread.currentThread())) {
                        haveSent.add(Thread.currentThread());
                    }
                    return clients.noteSent(producer.send(
                            FollowingProducer.withoutProvenance(record),
                            acknowledgesEarly ? clients.noting(callback, onStandby) : callback));
                }
                case "commitTransaction" -> {
                    awaitTurn();
                    // If it fails, what it sent does not count either.
                    committed();
                }
                case "close" -> forget(producer);
                default -> {
                    // Nothing that a move has to know of.
                }
            }
            return FollowingProducer.call(producer, method, arguments);
        });
    }

    private void forget(Producer<byte[], byte[]> producer) {
        producers.remove(producer);
        if (producers.isEmpty()) {
            clients.senders().remove(this);
        }
    }

    /** The check of a move would otherwise take what they still hold for another writer's records. */
    @Override
    public void flush(boolean side) {
        producers.forEach(Producer::flush);
    }

    @Override
    public void prepare(boolean side, Set<String> topics) {
        // The other cluster gets clients of its own.
    }

    @Override
    public Runnable detach(boolean side) {
        return () -> {};
    }

    /** For a member of a group. */
    @SuppressWarnings("unchecked")
    public Consumer<byte[], byte[]> watch(Consumer<byte[], byte[]> consumer) {
        members.put(consumer, "joining-" + Uuid.randomUuid());
        return proxy(Consumer.class, (method, arguments) -> switch (method.getName()) {
            case "poll" -> {
                if (resting) {
                    drained.add(consumer);
                    LockSupport.parkNanos(LOOK.toNanos());
                    yield ConsumerRecords.empty();
                }
                Object records = FollowingProducer.call(consumer, method, arguments);
                String id = consumer.groupMetadata().memberId();
                members.computeIfPresent(consumer, (key, before) -> id.isEmpty() ? before : id);
                yield records;
            }
            case "commitSync" -> commit(consumer, method, arguments);
            case "close" -> close(consumer, method, arguments);
            default -> FollowingProducer.call(consumer, method, arguments);
        });
    }

    public Admin watch(Admin admin) {
        admins.add(admin);
        return admin;
    }

    private @Nullable Object commit(Consumer<byte[], byte[]> consumer, Method method, Object @Nullable [] arguments)
            throws Throwable {
        if (abandoned) {
            throw new CommitFailedException("The application has left this consumer's cluster");
        }
        try {
            return FollowingProducer.call(consumer, method, arguments);
        } catch (KafkaException e) {
            if (resting) {
                commitFailures.put(Thread.currentThread(), clients.describe(e));
            }
            throw e;
        }
    }

    private @Nullable Object close(Consumer<byte[], byte[]> consumer, Method method, Object @Nullable [] arguments)
            throws Throwable {
        if (resting || abandoned) {
            lingering.add(consumer);
            return null;
        }
        members.remove(consumer);
        return FollowingProducer.call(consumer, method, arguments);
    }

    /**
     * From now on a consumer gets no records, and one that is closed stays in its group until it is released. A member that
     * left would start a rebalance, in which the other instances' last commits would fail.
     *
     * <p>It waits for the last polls to be worked off. Kafka Streams makes dead letters as it polls, and does not commit
     * past those of a poll that its close falls into.
     */
    public void rest() {
        resting = true;
        Waits.until(DRAINING, Duration.ofMillis(2), () -> drained.containsAll(members.keySet()));
    }

    /** Ends all that waits for the cluster. */
    public void abandon() {
        abandoned = true;
        members.keySet().forEach(Consumer::wakeup);
        admins.forEach(admin -> new AdminCalls(admin).closeNow());
        producers.forEach(producer -> producer.close(Duration.ZERO));
    }

    /** Has the consumers that were closed leave their group. */
    public void release() {
        for (Consumer<byte[], byte[]> consumer : List.copyOf(lingering)) {
            lingering.remove(consumer);
            try {
                KafkaLine.closeAndLeave(consumer, abandoned ? FollowingProducer.LAST_SENDS : LEAVING);
            } catch (RuntimeException e) {
                LoggerFactory.getLogger(Switchover.class)
                        .debug("A consumer stays in its group until its session ends: {}", clients.describe(e));
            }
            members.remove(consumer);
        }
    }

    public Set<String> memberIds() {
        return Set.copyOf(members.values());
    }

    /** Says that this thread has committed all that it has processed. */
    public void committed() {
        Thread thread = Thread.currentThread();
        commitFailures.remove(thread);
        haveRead.remove(thread);
        haveSent.remove(thread);
    }

    /** Why records that were processed before the rest would be processed again. Kafka Streams only logs that. */
    public Optional<String> commitFailure() {
        return commitFailures.values().stream()
                .findFirst()
                .or(() -> haveSent.stream()
                        .filter(haveRead::contains)
                        .findFirst()
                        .map(thread -> thread.getName() + " has not committed its last results"));
    }

    private interface Calls {
        @Nullable
        Object call(Method method, Object @Nullable [] arguments) throws Throwable;
    }

    /** A proxy, since the interfaces grow with each Kafka. */
    private static <T> T proxy(Class<T> type, Calls calls) {
        return type.cast(java.lang.reflect.Proxy.newProxyInstance(
                type.getClassLoader(),
                new Class<?>[] {type},
                (proxy, method, arguments) -> method.getName().equals("equals")
                        ? Boolean.valueOf(proxy == requireNonNull(arguments)[0])
                        : calls.call(method, arguments)));
    }
}
