package dev.twinkafka.bridge;

import static java.util.Objects.requireNonNullElse;

import dev.twinkafka.cluster.Side;
import dev.twinkafka.mirror.Problem;
import dev.twinkafka.route.OnFailure;
import dev.twinkafka.route.RecordFault;
import dev.twinkafka.route.Route;
import dev.twinkafka.schema.RegistryOutage;
import dev.twinkafka.schema.RegistryUnavailableException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;

/** Decides what becomes of a lane's head that has failed: wait, retry, dead-letter, skip or block. */
final class FailureHandling {

    private final RouteContext context;

    private final Route.FailurePolicy policy;

    FailureHandling(RouteContext context) {
        this.context = context;
        this.policy = context.route().failures();
    }

    /** Returns whether the record is done with, so that the lane may go on. */
    boolean handle(Lane lane, Transfer transfer, RuntimeException error) {
        if (!(error instanceof RecordFault fault)) {
            Route route = context.route();
            boolean ofSource = error instanceof RegistryOutage outage
                    ? outage.cluster().equals(context.source().alias())
                    : route.schema().decode();
            Side side = ofSource ? route.from() : route.to();
            String message = context.printable(String.valueOf(error.getMessage()));
            lane.problem = context.report(
                    error instanceof RegistryUnavailableException
                            ? new Problem(side, "Waiting for a schema registry: " + message)
                            : Problem.blocked("The record at " + transfer.name() + " is held up. " + message));
            lane.backoff.waitLonger();
            return tryAgain(lane, transfer);
        }
        CompletableFuture<Void> write = transfer.deadLetter;
        if (write != null) {
            return write.isDone() && afterDeadLetter(lane, transfer, fault, write);
        }
        context.reportFault(describe(transfer, fault), transfer, fault);
        if (fault.isRetryable() && transfer.faults++ < policy.maxRetries()) {
            lane.backoff.waitFor(policy.retryBackoff());
            return tryAgain(lane, transfer);
        }
        DeadLetters deadLetters = context.deadLetters();
        if (deadLetters != null) {
            transfer.deadLetter = deadLetters.write(
                    transfer, context.printable(fault.reason()), context.watch().topicNames());
            return false;
        }
        if (policy.onFailure() == OnFailure.SKIP) {
            transfer.leaveOut(Outcome.SKIPPED);
            return true;
        }
        return block(
                lane,
                transfer,
                describe(transfer, fault) + ". Fix the cause, or give the route a dlq-topic or on-failure: skip.");
    }

    private boolean afterDeadLetter(Lane lane, Transfer transfer, RecordFault fault, CompletableFuture<Void> write) {
        transfer.deadLetter = null;
        try {
            write.join();
        } catch (CompletionException e) {
            Throwable cause = requireNonNullElse(e.getCause(), e);
            String why = cause instanceof java.util.concurrent.TimeoutException
                    ? "no acknowledgement within " + policy.deadLetterTimeout().toMillis() + " ms"
                    : context.source().describe(cause);
            return block(
                    lane,
                    transfer,
                    describe(transfer, fault) + ". Writing it to " + policy.deadLetterTopic() + " failed: " + why);
        }
        transfer.leaveOut(Outcome.DEAD_LETTERED);
        return true;
    }

    private boolean block(Lane lane, Transfer transfer, String message) {
        lane.problem = Problem.blocked(message);
        lane.backoff.waitLonger(
                policy.retryBackoff().compareTo(Backoff.FIRST) > 0 ? policy.retryBackoff() : Backoff.FIRST);
        return tryAgain(lane, transfer);
    }

    /** A record that the target refused keeps its result: only what is unacknowledged goes again. */
    private static boolean tryAgain(Lane lane, Transfer transfer) {
        transfer.clearError();
        if (transfer.result() == null && lane.handlers != null) {
            lane.handlers.retry(transfer);
        }
        return false;
    }

    private String describe(Transfer transfer, RecordFault fault) {
        return "The record at " + transfer.name() + " failed: " + context.printable(fault.reason());
    }
}
