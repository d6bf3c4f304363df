package dev.twinkafka.internal.switchover.clients;

import static java.util.Objects.requireNonNullElse;

import dev.twinkafka.internal.support.Printable;
import dev.twinkafka.internal.switchover.protocol.Step;
import java.time.Duration;
import java.util.List;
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

    private record Transaction(Thread thread, long began) {}

    private final ReentrantLock lock = new ReentrantLock();
    private final java.util.concurrent.locks.Condition changed = lock.newCondition();
    private final AtomicInteger inside = new AtomicInteger();
    private final Map<Object, Transaction> transactions = new ConcurrentHashMap<>();
    private final AtomicInteger lateEntries = new AtomicInteger();
    private final Duration longestWait;
    private final Runnable start;
    private volatile boolean onStandby;
    private volatile Step held = Step.NONE;

    private volatile long validUntil = System.nanoTime();
    private volatile String move = "";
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
    public void enter() {
        long until = 0;
        for (boolean first = true; ; first = false) {
            inside.incrementAndGet();
            if (isSending()) {
                return;
            }
            if (isAwaited()) {
                lateEntries.incrementAndGet();
                return;
            }
            inside.decrementAndGet();
            until = first ? deadline() : until;
            await(this::isSending, "send", until);
        }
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

    void enterTransaction(Object producer) {
        enter();
        transactions.put(producer, new Transaction(Thread.currentThread(), System.nanoTime()));
        exit();
    }

    void exitTransaction(Object producer) {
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
        await(() -> !held.reaches(Step.PAUSE) && (isValid() || hasWaitedInVain()), "listener", deadline());
    }

    private boolean hasWaitedInVain() {
        firstAskedAt = requireNonNullElse(firstAskedAt, System.nanoTime());
        return !learned && System.nanoTime() - firstAskedAt > firstWait.toNanos();
    }

    private long deadline() {
        return System.nanoTime() + longestWait.toNanos();
    }

    private boolean isSending() {
        return held != Step.HOLD && isValid();
    }

    boolean isListening() {
        return !held.reaches(Step.PAUSE) && isValid();
    }

    /** Empty if none does, or if that is not known for sure. */
    String moveHoldingListeners() {
        String current = move;
        return held.reaches(Step.PAUSE) && isValid() ? current : "";
    }

    boolean isValid() {
        return System.nanoTime() - validUntil < 0;
    }

    private void await(BooleanSupplier open, String what, long until) {
        start.run();
        lock.lock();
        try {
            for (; !open.getAsBoolean(); changed.await(1, TimeUnit.SECONDS)) {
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
            // An instance that comes in, or back, during a move may not have been waited for.
            held = move.equals(currentMove) && isValid() ? held : step;
            learned = true;
            move = currentMove;
            validUntil = until;
            changed.signalAll();
        } finally {
            lock.unlock();
        }
    }

    /** Holds listeners, or sends too, unless that move is over. */
    public void hold(String forMove, Step step) {
        lock.lock();
        try {
            held = move.equals(forMove) && !held.reaches(step) ? step : held;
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
