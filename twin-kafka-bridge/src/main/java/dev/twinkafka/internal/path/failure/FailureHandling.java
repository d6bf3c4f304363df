package dev.twinkafka.internal.path.failure;

import static java.util.Objects.requireNonNullElse;

import dev.twinkafka.internal.cluster.Cluster;
import dev.twinkafka.internal.cluster.settings.ClusterName;
import dev.twinkafka.internal.order.Order;
import dev.twinkafka.internal.path.buffer.BufferedRecord;
import dev.twinkafka.internal.path.buffer.HandlerQueue;
import dev.twinkafka.internal.path.buffer.Lane;
import dev.twinkafka.internal.path.buffer.RecordBuffer;
import dev.twinkafka.internal.problem.Problem;
import dev.twinkafka.internal.route.OnFailure;
import dev.twinkafka.internal.route.RecordFault;
import dev.twinkafka.internal.route.Route;
import dev.twinkafka.internal.schema.RegistryOutage;
import dev.twinkafka.internal.status.Backoff;
import dev.twinkafka.internal.status.Outcome;
import dev.twinkafka.internal.status.RouteErrors;
import dev.twinkafka.internal.status.RouteMetrics;
import dev.twinkafka.internal.support.Printable;
import dev.twinkafka.internal.tracing.Trace;
import dev.twinkafka.schema.RegistryUnavailableException;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.apache.kafka.common.TopicPartition;

/** Decides what becomes of a lane's head that has failed: wait, retry, dead-letter, skip or block. */
public final class FailureHandling implements AutoCloseable {

    private static final int MAX_MESSAGE = 1_000;

    private final Route route;
    private final Route.FailurePolicy policy;
    private final Cluster source;
    private final Supplier<Set<String>> sourceTopics;
    /** By topic, since an order may name another than the route's. */
    private final Map<String, DeadLetters> deadLetters = new ConcurrentHashMap<>();

    private final Skips skips = new Skips();
    private final RouteErrors errors;

    public FailureHandling(Route route, Cluster source, Supplier<Set<String>> sourceTopics, RouteErrors errors) {

        this.route = route;
        this.policy = route.failures();
        this.source = source;
        this.sourceTopics = sourceTopics;
        this.errors = errors;
        // Now, so that a wrong producer setting does not wait for the first letter to show.
        Optional.ofNullable(policy.deadLetterTopic()).ifPresent(this::writerOf);
    }

    public Skips skips() {
        return skips;
    }

    private DeadLetters writerOf(String topic) {
        return deadLetters.computeIfAbsent(topic, key -> new DeadLetters(route, source, key, sourceTopics));
    }

    /** For a failure that is not the record's fault. Always false: the record is not done with. */
    public boolean waitOut(RecordBuffer records, Problem problem) {
        records.problem(errors.report(problem));
        records.backoff().waitLonger();
        return false;
    }

    /** Carries out an order for a record that could not be read, and so cannot be dead-lettered. Returns whether the lane moved. */
    public boolean skipUnreadable(Lane lane, RouteMetrics metrics) {
        Order order = skips.forBlocking(lane);
        if (order == null || Skips.deadLetterTopicOf(order) != null) {
            return false;
        }
        if (lane.passHeldRecord()) {
            metrics.settled(Outcome.SKIPPED, 1);
            skips.done(order);
        }
        return true;
    }

    private boolean obey(Order order, RecordBuffer records, BufferedRecord buffered, RuntimeException error) {
        String to = Skips.deadLetterTopicOf(order);
        if (to != null) {
            buffered.deadLetter = writerOf(to).write(buffered, causeForLetter(error));
            buffered.deadLetter.thenRun(() -> skips.done(order));
            return false;
        }
        buffered.leaveOut(Outcome.SKIPPED);
        skips.done(order);
        return true;
    }

    /** Returns whether the record is done with, so that the lane may go on. */
    public boolean handle(Lane lane, BufferedRecord buffered, RuntimeException error) {
        RecordBuffer records = lane.records();
        CompletableFuture<Void> write = buffered.deadLetter;
        if (write != null) {
            return write.isDone() && afterDeadLetter(records, buffered, error, write);
        }
        Order order = lane.blockedAt() == buffered.offset ? skips.forBlocking(lane) : null;
        if (order != null) {
            return obey(order, records, buffered, error);
        }
        if (!(error instanceof RecordFault fault)) {

            boolean ofSource = error instanceof RegistryOutage outage
                    ? outage.cluster().equals(source.alias())
                    : route.schema().decode();
            ClusterName clusterName = ofSource ? route.from() : route.to();
            String message = Printable.of(String.valueOf(error.getMessage()), MAX_MESSAGE);
            waitOut(
                    records,
                    error instanceof RegistryUnavailableException
                            ? Problem.registryOutage(clusterName, message)
                            : Problem.blocked("The record at " + buffered.name() + " is held up. " + message));
            return tryAgain(records, buffered);
        }

        errors.reportFault(buffered.name(), describe(buffered, fault), fault);
        Trace trace = buffered.trace;
        if (trace != null) {
            trace.failed(RecordFault.permanent(describe(buffered, fault)));
        }
        if (fault.isRetryable() && buffered.faults++ < policy.maxRetries()) {
            records.backoff().waitFor(policy.retryBackoff());
            return tryAgain(records, buffered);
        }

        String topic = policy.deadLetterTopic();
        if (topic != null) {
            buffered.deadLetter = writerOf(topic).write(buffered, causeForLetter(fault));
            return false;
        }
        if (policy.onFailure() == OnFailure.SKIP) {
            buffered.leaveOut(Outcome.SKIPPED);
            return true;
        }
        return block(
                records,
                buffered,
                describe(buffered, fault) + ". Fix the cause, or give the route a dlq-topic or on-failure: skip.");
    }

    private boolean afterDeadLetter(
            RecordBuffer records, BufferedRecord buffered, RuntimeException fault, CompletableFuture<Void> write) {
        buffered.deadLetter = null;
        try {
            write.join();
        } catch (CompletionException e) {
            Throwable cause = requireNonNullElse(e.getCause(), e);
            String why = cause instanceof java.util.concurrent.TimeoutException
                    ? "no acknowledgement within " + policy.deadLetterTimeout().toMillis() + " ms"
                    : source.describe(cause);
            return block(
                    records,
                    buffered,
                    describe(buffered, fault) + ". Writing it to "
                            + requireNonNullElse(policy.deadLetterTopic(), "the dead-letter topic") + " failed: " + why
                            + ".");
        }
        buffered.leaveOut(Outcome.DEAD_LETTERED);
        return true;
    }

    private Problem blockedBy(BufferedRecord buffered, String message) {
        return buffered.replayed
                ? Problem.blocked(message)
                : Problem.blockedBy(
                        route.id(),
                        new TopicPartition(buffered.record.topic(), buffered.record.partition()),
                        buffered.offset,
                        message);
    }

    private boolean block(RecordBuffer records, BufferedRecord buffered, String message) {
        records.problem(blockedBy(buffered, message));
        records.backoff()
                .waitLonger(policy.retryBackoff().compareTo(Backoff.FIRST) > 0 ? policy.retryBackoff() : Backoff.FIRST);
        return tryAgain(records, buffered);
    }

    /** A record that the target refused keeps its result: only what is unacknowledged goes again. */
    private static boolean tryAgain(RecordBuffer records, BufferedRecord buffered) {
        buffered.clearError();
        HandlerQueue handlers = records.handlers();
        if (buffered.result() == null && handlers != null) {
            handlers.retry(buffered);
        }
        return false;
    }

    private String describe(BufferedRecord buffered, RuntimeException error) {
        return "The record at " + buffered.name() + " failed: " + reasonOf(error);
    }

    private static String reasonOf(RuntimeException error) {
        return Printable.of(
                error instanceof RecordFault fault ? fault.reason() : String.valueOf(error.getMessage()), MAX_MESSAGE);
    }

    /** A dead letter holds the record anyway. */
    private static String causeForLetter(RuntimeException error) {
        return error instanceof RecordFault fault
                ? Printable.of(fault.reasonWithContent(), MAX_MESSAGE)
                : reasonOf(error);
    }

    @Override
    public void close() {
        deadLetters.values().forEach(DeadLetters::close);
    }
}
