package dev.twinkafka.internal.switchover.clients;

import static java.util.Objects.requireNonNullElse;

import dev.twinkafka.internal.switchover.protocol.Step;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.common.errors.InterruptException;
import org.jspecify.annotations.Nullable;

/** Lets an application's clients through to the active cluster, and holds them while that is changing or not known. */
public final class Gate {

    private final ReentrantLock lock = new ReentrantLock();
    private final java.util.concurrent.locks.Condition changed = lock.newCondition();
    private final AtomicInteger inside = new AtomicInteger();
    private final Map<Object, Thread> transactions = new ConcurrentHashMap<>();
    private final AtomicInteger lateEntries = new AtomicInteger();
    private final Duration longestWait;
    private final Runnable start;
    private volatile boolean onStandby;
    private volatile boolean sendsHeld;
    private volatile boolean listenersHeld;
    private volatile long validUntil = System.nanoTime();
    private String move = "";
    private @Nullable Long firstAskedAt;
    private boolean learned;
    private final Duration firstWait;

    /**
     * @param firstWait how long a start waits for either cluster. Its listeners then start, and poll nothing until one answers
     * @param start begins to learn the active cluster, if nothing has yet
     */
    public Gate(Duration longestWait, Duration firstWait, Runnable start) {
        this.firstWait = firstWait;
        this.longestWait = longestWait;
        this.start = start;
    }

    public boolean onStandby() {
        return onStandby;
    }

    /**
     * Waits until a send may go out. It must be followed by {@link #exit}.
     *
     * @throws org.apache.kafka.common.errors.TimeoutException if no outcome of the move could be read in time
     */
    void enter() {
        while (true) {
            inside.incrementAndGet();
            if (!sendsHeld && isValid()) {
                return;
            }
            if (isAwaited()) {
                lateEntries.incrementAndGet();
                return;
            }
            inside.decrementAndGet();
            await(() -> !sendsHeld && isValid(), "send");
        }
    }

    /** A move waits for open transactions and for callbacks, so what those send must not wait for the move. */
    private boolean isAwaited() {
        Thread thread = Thread.currentThread();
        return thread.getName().startsWith(KafkaProducer.NETWORK_THREAD_PREFIX)
                || (isValid() && transactions.containsValue(thread));
    }

    void exit() {
        inside.decrementAndGet();
    }

    void enterTransaction(Object producer) {
        enter();
        transactions.put(producer, Thread.currentThread());
        exit();
    }

    void exitTransaction(Object producer) {
        transactions.remove(producer);
    }

    /** Waits until the active cluster is known, as after a start or a freeze. */
    void awaitKnown() {
        if (!isValid() && !isAwaited()) {
            await(this::isValid, "client");
        }
    }

    /** Runs a step that no order to stop listeners can fall into. */
    <T> T whileListening(Supplier<T> step) {
        lock.lock();
        try {
            awaitListening();
            return step.get();
        } finally {
            lock.unlock();
        }
    }

    public void awaitListening() {
        await(() -> !listenersHeld && (isValid() || hasWaitedInVain()), "listener");
    }

    private boolean hasWaitedInVain() {
        firstAskedAt = requireNonNullElse(firstAskedAt, System.nanoTime());
        return !learned && System.nanoTime() - firstAskedAt > firstWait.toNanos();
    }

    boolean isValid() {
        return System.nanoTime() - validUntil < 0;
    }

    private void await(BooleanSupplier open, String what) {
        start.run();
        lock.lock();
        try {
            for (long until = System.nanoTime() + longestWait.toNanos();
                    !open.getAsBoolean();
                    changed.await(1, TimeUnit.SECONDS)) {
                if (System.nanoTime() - until >= 0) {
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

    /**
     * Applies a decision. A move that is over, or another than before, lets go of all that was held.
     *
     * @param currentMove empty for none
     * @param beforeOpening runs while all is still held
     */
    public void update(boolean standby, String currentMove, Step step, long until, Runnable beforeOpening) {
        lock.lock();
        try {
            onStandby = standby;
            beforeOpening.run();
            // An instance that comes in during the hold may not be waited for.
            sendsHeld = move.equals(currentMove) ? sendsHeld : step == Step.HOLD;
            listenersHeld = step.reaches(Step.PAUSE);
            learned = true;
            move = currentMove;
            validUntil = until;
            changed.signalAll();
        } finally {
            lock.unlock();
        }
    }

    /** Holds sends, unless that move is over. */
    public void hold(String forMove) {
        lock.lock();
        try {
            sendsHeld |= move.equals(forMove);
        } finally {
            lock.unlock();
        }
    }

    /** Whether, with sends held, nothing is left to reach the cluster once the flush returns. */
    public boolean drain(Runnable flush) {
        int before = lateEntries.get();
        if (inside.get() > 0 || !transactions.isEmpty()) {
            return false;
        }
        flush.run();
        return inside.get() == 0 && transactions.isEmpty() && before == lateEntries.get();
    }
}
