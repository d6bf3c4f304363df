package dev.twinkafka.internal.switchover.clients;

import static java.util.Objects.requireNonNullElse;

import dev.twinkafka.internal.support.Printable;
import dev.twinkafka.internal.switchover.protocol.InstanceState;
import dev.twinkafka.internal.switchover.protocol.Step;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BooleanSupplier;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.common.errors.InterruptException;
import org.jspecify.annotations.Nullable;

/** Lets an application's clients through to the active cluster, and holds them while that is changing or not known. */
public final class Gate {

    private record Transaction(Thread thread, long began) {}

    private final ReentrantLock lock = new ReentrantLock();
    private final java.util.concurrent.locks.Condition changed = lock.newCondition();
    private final AtomicInteger inside = new AtomicInteger();
    private final Map<Object, Transaction> transactions = new ConcurrentHashMap<>();
    private final AtomicInteger lateEntries = new AtomicInteger();
    private final Duration longestWait;
    private final Runnable start;
    private final Supplier<InstanceState> state;
    private final LongSupplier clock;
    private final Duration firstWait;
    private @Nullable Long firstAskedAt;

    /**
     * @param clock monotonic nanoseconds
     * @param firstWait how long a start waits for either cluster. Its listeners then start, and poll nothing until one answers
     * @param start begins to learn the active cluster, if nothing has yet
     */
    public Gate(
            Supplier<InstanceState> state,
            LongSupplier clock,
            Duration longestWait,
            Duration firstWait,
            Runnable start) {
        this.state = state;
        this.clock = clock;
        this.firstWait = firstWait;
        this.longestWait = longestWait;
        this.start = start;
    }

    public InstanceState state() {
        return state.get();
    }

    public boolean onStandby() {
        return state().onStandby();
    }

    /**
     * Waits until a send may go out. It must be followed by {@link #exit}.
     *
     * @throws org.apache.kafka.common.errors.TimeoutException if no outcome of the move could be read in time
     */
    public void enter() {
        if (!tryEnter()) {
            long until = deadline();
            do {
                await(this::isSending, "send", until);
            } while (!tryEnter());
        }
    }

    /** Counted before the state is read, so a hold either stops the send or sees it. */
    public boolean tryEnter() {
        inside.incrementAndGet();
        if (isSending()) {
            return true;
        }
        if (isAwaited()) {
            lateEntries.incrementAndGet();
            return true;
        }
        inside.decrementAndGet();
        return false;
    }

    /** A move waits for open transactions and for callbacks, so what those send must not wait for the move. */
    private boolean isAwaited() {
        Thread thread = Thread.currentThread();
        return thread.getName().startsWith(KafkaProducer.NETWORK_THREAD_PREFIX)
                || (isValid() && transactions.values().stream().anyMatch(open -> open.thread() == thread));
    }

    public void exit() {
        inside.decrementAndGet();
    }

    public void enterTransaction(Object producer) {
        enter();
        transactions.put(producer, new Transaction(Thread.currentThread(), clock.getAsLong()));
        exit();
    }

    public void exitTransaction(Object producer) {
        transactions.remove(producer);
    }

    /** Those that a move would have to wait for, each with its cure. */
    public List<String> transactionsOpenSince(long time) {
        return transactions.values().stream()
                .filter(open -> open.began() - time <= 0)
                .map(
                        open -> "The thread " + Printable.quoted(open.thread().getName())
                                + " keeps a Kafka transaction open for longer than a move may take. End it, or raise twin-kafka.switchover.timeout.")
                .toList();
    }

    /** Waits until the active cluster is known, as after a start or a freeze. */
    void awaitKnown() {
        if (!isValid() && !isAwaited()) {
            await(this::isValid, "client", deadline());
        }
    }

    /** Runs a step that no order to stop listeners can fall into. */
    public <T> T whileListening(Supplier<T> step) {
        lock.lock();
        try {
            awaitListening();
            return step.get();
        } finally {
            lock.unlock();
        }
    }

    public void awaitListening() {
        await(() -> isListening() || hasWaitedInVain(), "listener", deadline());
    }

    private boolean hasWaitedInVain() {
        firstAskedAt = requireNonNullElse(firstAskedAt, clock.getAsLong());
        return state() instanceof InstanceState.Starting && clock.getAsLong() - firstAskedAt > firstWait.toNanos();
    }

    private long deadline() {
        return clock.getAsLong() + longestWait.toNanos();
    }

    private boolean isSending() {
        return state().maySend(clock.getAsLong());
    }

    public boolean isListening() {
        return state().mayListen(clock.getAsLong());
    }

    /** Empty if none does, or if that is not known for sure. */
    public String moveHoldingListeners() {
        return state() instanceof InstanceState.Moving moving
                        && moving.holds(Step.PAUSE)
                        && moving.isSure(clock.getAsLong())
                ? moving.move().id()
                : "";
    }

    boolean isValid() {
        return state().isSure(clock.getAsLong());
    }

    private void await(BooleanSupplier open, String what, long until) {
        start.run();
        lock.lock();
        try {
            for (; !open.getAsBoolean(); changed.await(1, TimeUnit.SECONDS)) {
                if (clock.getAsLong() - until >= 0) {
                    throw new org.apache.kafka.common.errors.TimeoutException(
                            "A " + what + " was held for " + longestWait.toSeconds()
                                    + " s, since the switchover's control topic does not say which cluster is active. If that cluster is dead, run switchover --force");
                }
            }
        } catch (InterruptedException e) {
            throw new InterruptException(e);
        } finally {
            lock.unlock();
        }
    }

    /** Wakes those who wait, once no listener is being let through under an earlier state. */
    public void stateChanged() {
        lock.lock();
        try {
            changed.signalAll();
        } finally {
            lock.unlock();
        }
    }

    /** How many sends have passed a hold; empty while a send or a transaction is under way. */
    public OptionalInt quietAfterLateSends() {
        int before = lateEntries.get();
        return inside.get() == 0 && transactions.isEmpty() && before == lateEntries.get()
                ? OptionalInt.of(before)
                : OptionalInt.empty();
    }
}
