package dev.twinkafka.bridge;

import dev.twinkafka.route.RecordFault;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import org.jspecify.annotations.Nullable;

/**
 * Feeds one lane's records to the route's path, off the poll thread and one at a time. After a failure
 * it stops until that record is tried again or has departed, so that nothing overtakes it.
 */
final class HandlerQueue {

    /** Calls that ignore their interrupt keep their threads; one partition may not use up the rest. */
    private static final int MAX_ABANDONED = 8;

    /** A lane counts its source records' bytes; this bounds what handlers add to them. */
    private static final long MAX_SURPLUS_BYTES = 2 * 1024 * 1024;

    private record Surplus(Transfer transfer, long bytes) {}

    private final RecordPath path;

    private final Duration ttl;

    private final ArrayDeque<Transfer> unstarted = new ArrayDeque<>();

    private final ArrayDeque<Surplus> surpluses = new ArrayDeque<>();

    private long surplusBytes;

    private int abandoned;

    private @Nullable Transfer retry;

    private @Nullable Transfer heldBy;

    private @Nullable Runner runner;

    HandlerQueue(RecordPath path, Duration ttl) {
        this.path = path;
        this.ttl = ttl;
    }

    synchronized void add(Transfer transfer) {
        unstarted.addLast(transfer);
    }

    synchronized void retry(Transfer transfer) {
        retry = transfer;
    }

    synchronized void clearBut(@Nullable Transfer kept) {
        unstarted.removeIf(transfer -> transfer != kept);
    }

    /**
     * Fails what is past its deadline, and puts a thread to work if there is work and none is at it.
     *
     * @param head the lane's, whose stage may be open while the thread is further on
     * @return false if there is work and no thread to be had
     */
    synchronized boolean tend(Transfer head, Executor threads, long now) {
        Transfer.Attempt current = runner == null ? null : runner.current;
        if (current != null && expire(current, now)) {
            heldBy = heldBy != null ? heldBy : current.transfer();
            stopRunner();
        }
        Transfer.Attempt oldest = head.attempt();
        if (oldest != null && oldest != current) {
            expire(oldest, now);
        }
        if (heldBy != null && heldBy.departed) {
            heldBy = null;
        }
        while (!surpluses.isEmpty() && surpluses.getFirst().transfer().released) {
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

    private boolean expire(Transfer.Attempt attempt, long now) {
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

    private synchronized Transfer.@Nullable Attempt next(Runner asking) {
        if (runner != asking) {
            abandoned--;
            return null;
        }
        if (asking.current != null) {
            review(asking.current);
        }
        Transfer transfer = retry != null ? retry : mayGoOn() ? unstarted.removeFirst() : null;
        retry = null;
        if (transfer == null) {
            runner = null;
            return null;
        }
        if (transfer == heldBy) {
            heldBy = null;
        }
        asking.thread = Thread.currentThread();
        asking.current = transfer.begin();
        return asking.current;
    }

    private void review(Transfer.Attempt done) {
        Transfer transfer = done.transfer();
        List<Outgoing> outputs = transfer.outputs();
        long surplus = -transfer.weight;
        for (int i = 0; i < outputs.size(); i++) {
            surplus += outputs.get(i).size();
        }
        if (surplus > 0) {
            surpluses.addLast(new Surplus(transfer, surplus));
            surplusBytes += surplus;
        } else if (heldBy == null && outputs.isEmpty() && done.failed()) {
            heldBy = transfer;
        }
    }

    private final class Runner implements Runnable {

        private Transfer.@Nullable Attempt current;

        private @Nullable Thread thread;

        @Override
        public void run() {
            for (Transfer.Attempt attempt = next(this); attempt != null; attempt = next(this)) {
                path.process(attempt);
            }
        }
    }
}
