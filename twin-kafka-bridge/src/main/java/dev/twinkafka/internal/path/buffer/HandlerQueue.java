package dev.twinkafka.internal.path.buffer;

import dev.twinkafka.internal.route.RecordFault;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Feeds one lane's records to the transform step, off the poll thread and one at a time. After a failure
 * it stops until that record is tried again or has departed, so that nothing overtakes it.
 */
public final class HandlerQueue {

    /** Calls that ignore their interrupt keep their threads; one partition may not use up the rest. */
    private static final int MAX_ABANDONED = 8;

    /** A lane counts its source records' bytes; this bounds what handlers add to them. */
    private static final long MAX_SURPLUS_BYTES = 2 * 1024 * 1024;

    private record Surplus(BufferedRecord buffered, long bytes) {}

    private final Consumer<BufferedRecord.Attempt> transform;

    private final Duration ttl;

    private final ArrayDeque<BufferedRecord> unstarted = new ArrayDeque<>();

    private final ArrayDeque<Surplus> surpluses = new ArrayDeque<>();

    private long surplusBytes;

    private int abandoned;

    private @Nullable BufferedRecord retry;

    private @Nullable BufferedRecord heldBy;

    private @Nullable Runner runner;

    public HandlerQueue(Consumer<BufferedRecord.Attempt> transform, Duration ttl) {
        this.transform = transform;
        this.ttl = ttl;
    }

    public synchronized void add(BufferedRecord buffered) {
        unstarted.addLast(buffered);
    }

    public synchronized void retry(BufferedRecord buffered) {
        retry = buffered;
    }

    synchronized void clearBut(@Nullable BufferedRecord kept) {
        unstarted.removeIf(buffered -> buffered != kept);
    }

    /**
     * Fails what is past its deadline, and puts a thread to work if there is work and none is at it.
     *
     * @param head the lane's, whose stage may be open while the thread is further on
     * @return false if there is work and no thread to be had
     */
    public synchronized boolean supervise(BufferedRecord head, Executor threads, long now) {
        BufferedRecord.Attempt current = runner == null ? null : runner.current;
        if (current != null && expire(current, now)) {
            heldBy = heldBy != null ? heldBy : current.buffered();
            stopRunner();
        }
        BufferedRecord.Attempt oldest = head.attempt();
        if (oldest != null && oldest != current) {
            expire(oldest, now);
        }
        if (heldBy != null && heldBy.dequeued) {
            heldBy = null;
        }
        while (!surpluses.isEmpty() && surpluses.getFirst().buffered().released) {
            surplusBytes -= surpluses.removeFirst().bytes();
        }
        if (runner != null || (retry == null && !mayGoOn())) {
            return true;
        }
        try {
            if (abandoned < MAX_ABANDONED) {
                runner = new Runner();
                threads.execute(runner);
            }
        } catch (RejectedExecutionException allBusy) {
            runner = null;
        }
        return runner != null;
    }

    synchronized void abandon() {
        unstarted.clear();
        retry = null;
        stopRunner();
    }

    private boolean expire(BufferedRecord.Attempt attempt, long now) {
        return attempt.overdue(now, ttl)
                && attempt.fail(RecordFault.retryable(
                        "The handler did not finish within its ttl of " + ttl.toMillis() + " ms", null));
    }

    private boolean mayGoOn() {
        return heldBy == null && !unstarted.isEmpty() && surplusBytes < MAX_SURPLUS_BYTES;
    }

    private void stopRunner() {
        if (runner != null) {
            abandoned++;
            if (runner.thread != null) {
                runner.thread.interrupt();
            }
            runner = null;
        }
    }

    private synchronized BufferedRecord.@Nullable Attempt next(Runner asking) {
        if (runner != asking) {
            abandoned--;
            return null;
        }
        if (asking.current != null) {
            review(asking.current);
        }
        BufferedRecord buffered = retry != null ? retry : mayGoOn() ? unstarted.removeFirst() : null;
        retry = null;
        if (buffered == null) {
            runner = null;
            return null;
        }
        if (buffered == heldBy) {
            heldBy = null;
        }
        asking.thread = Thread.currentThread();
        asking.current = buffered.begin();
        return asking.current;
    }

    private void review(BufferedRecord.Attempt done) {
        BufferedRecord buffered = done.buffered();
        List<TargetRecord> outputs = buffered.outputs();
        long surplus = -buffered.weight;
        for (int i = 0; i < outputs.size(); i++) {
            surplus += outputs.get(i).size();
        }
        if (surplus > 0) {
            surpluses.addLast(new Surplus(buffered, surplus));
            surplusBytes += surplus;
        } else if (heldBy == null && outputs.isEmpty() && done.failed()) {
            heldBy = buffered;
        }
    }

    private final class Runner implements Runnable {

        private BufferedRecord.@Nullable Attempt current;

        private @Nullable Thread thread;

        @Override
        public void run() {
            for (BufferedRecord.Attempt attempt = next(this); attempt != null; attempt = next(this)) {
                transform.accept(attempt);
            }
        }
    }
}
