package dev.twinkafka.internal.actuate;

import static java.util.Objects.requireNonNullElse;

import dev.twinkafka.internal.actuate.HealthReport.Status;
import dev.twinkafka.internal.cluster.settings.HealthSettings;
import dev.twinkafka.internal.schema.rest.RestRegistryClient;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.springframework.core.task.SimpleAsyncTaskExecutor;

/** Says whether one cluster's schema registry answers, and takes each identity's credentials. */
public final class RegistryHealthIndicator implements HealthCheck {

    private final List<RestRegistryClient> identities;

    private final Duration timeout;

    private final boolean required;

    private final BooleanSupplier standingBy;
    private final Supplier<Optional<String>> retired;
    private final long graceEnds;

    private final SimpleAsyncTaskExecutor threads = new SimpleAsyncTaskExecutor("twin-kafka-registry-probe-");

    private CompletableFuture<Void> probe = CompletableFuture.completedFuture(null);

    private volatile boolean everAnswered;

    /**
     * @param cluster the health settings of the registry's cluster
     * @param retired why nothing uses the registry any more
     */
    public RegistryHealthIndicator(
            List<RestRegistryClient> identities,
            HealthSettings cluster,
            BooleanSupplier standingBy,
            Supplier<Optional<String>> retired) {
        this.retired = retired;
        this.standingBy = standingBy;
        this.identities = identities;
        this.timeout = cluster.timeout();
        this.required = identities.get(0).settings().required().orElse(cluster.required());
        this.graceEnds = System.nanoTime() + TimeUnit.NANOSECONDS.convert(cluster.startupGrace());
        threads.setDaemon(true);
    }

    @Override
    public HealthReport health() {
        Optional<String> gone = retired.get();
        Optional<String> error = gone.isPresent() ? Optional.empty() : error();
        HealthReport health = new HealthReport(
                        gone.isPresent() ? Status.UNKNOWN : error.isPresent() ? failing() : Status.UP)
                .withDetail("href", identities.get(0).settings().href());
        gone.ifPresent(reason -> health.withDetail("retired", reason));
        error.ifPresent(text -> health.withDetail("error", text));
        return health;
    }

    private Optional<String> error() {
        try {
            currentProbe().get(timeout.toMillis(), TimeUnit.MILLISECONDS);
            everAnswered = true;
            return Optional.empty();
        } catch (ExecutionException ex) {
            return Optional.of(
                    String.valueOf(requireNonNullElse(ex.getCause(), ex).getMessage()));
        } catch (java.util.concurrent.TimeoutException ex) {
            return Optional.of("No answer within " + timeout.toMillis() + " ms.");
        } catch (InterruptedException ex) {
            Thread.currentThread().interrupt();
            return Optional.of("Interrupted.");
        }
    }

    /** Callers share a probe that is under way, so a registry that hangs holds one thread. */
    private synchronized CompletableFuture<Void> currentProbe() {
        if (probe.isDone()) {
            probe = CompletableFuture.runAsync(() -> identities.forEach(RestRegistryClient::probe), threads);
        }
        return probe;
    }

    private Status failing() {
        if (!everAnswered && System.nanoTime() - graceEnds < 0) {
            return Status.UNKNOWN;
        }
        return required && !standingBy.getAsBoolean() ? Status.DOWN : Status.DEGRADED;
    }
}
