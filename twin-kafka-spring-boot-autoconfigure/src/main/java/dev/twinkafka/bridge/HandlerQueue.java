package dev.twinkafka.bridge;

import java.util.ArrayDeque;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import org.jspecify.annotations.Nullable;

/**
 * Feeds one lane's records to the route's path, off the poll thread and one at a time. After a failure
 * it stops until that record is tried again or has departed, so that nothing overtakes it.
 */
final class HandlerQueue {

    private final RecordPath path;

    private final ArrayDeque<Transfer> unstarted = new ArrayDeque<>();

    private @Nullable Transfer retry;

    private @Nullable Transfer heldBy;

    private @Nullable Runner runner;

    HandlerQueue(RecordPath path) {
        this.path = path;
    }

    synchronized void add(Transfer transfer) {
        unstarted.addLast(transfer);
    }

    synchronized void retry(Transfer transfer) {
        retry = transfer;
    }

    synchronized void clear() {
        unstarted.clear();
    }

    /** Puts a thread to work if there is work and none is at it. With no thread free, a later call will. */
    synchronized void dispatch(Executor threads) {
        if (heldBy != null && heldBy.departed) {
            heldBy = null;
        }
        if (runner == null && (retry != null || (heldBy == null && !unstarted.isEmpty()))) {
            try {
                runner = new Runner();
                threads.execute(runner);
            } catch (RejectedExecutionException allBusy) {
                runner = null;
            }
        }
    }

    /** Interrupts the call for a record that is past its deadline, if it still holds the thread. */
    synchronized void interrupt(Transfer overdue) {
        if (runner != null && runner.current == overdue) {
            heldBy = overdue;
            stopRunner();
        }
    }

    synchronized void abandon() {
        unstarted.clear();
        retry = null;
        stopRunner();
    }

    private void stopRunner() {
        if (runner != null && runner.thread != null) {
            runner.thread.interrupt();
        }
        runner = null;
    }

    private synchronized Transfer.@Nullable Attempt next(Runner asking, Transfer.@Nullable Attempt previous) {
        if (runner != asking) {
            return null;
        }
        if (previous != null && heldBy == null && previous.failed()) {
            heldBy = previous.transfer();
        }
        Transfer transfer = retry != null ? retry : heldBy == null ? unstarted.pollFirst() : null;
        retry = null;
        if (transfer == null) {
            runner = null;
            return null;
        }
        if (transfer == heldBy) {
            heldBy = null;
        }
        asking.current = transfer;
        asking.thread = Thread.currentThread();
        return transfer.begin();
    }

    private final class Runner implements Runnable {

        private @Nullable Transfer current;

        private @Nullable Thread thread;

        @Override
        public void run() {
            for (Transfer.Attempt attempt = next(this, null); attempt != null; attempt = next(this, attempt)) {
                path.process(attempt);
            }
        }
    }
}
