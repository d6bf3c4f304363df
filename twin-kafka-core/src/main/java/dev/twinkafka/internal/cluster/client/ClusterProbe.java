package dev.twinkafka.internal.cluster.client;

import dev.twinkafka.internal.cluster.settings.Addresses;
import dev.twinkafka.internal.cluster.settings.ConnectionKeys;
import dev.twinkafka.internal.config.Secrets;
import dev.twinkafka.internal.support.Threads;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.Socket;
import java.net.UnknownHostException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.DescribeClusterOptions;
import org.apache.kafka.clients.admin.DescribeFeaturesOptions;
import org.apache.kafka.clients.admin.FinalizedVersionRange;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.InterruptException;
import org.apache.kafka.common.errors.PolicyViolationException;
import org.apache.kafka.common.errors.UnsupportedVersionException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Asks a cluster whether it answers, with a request that needs no ACL. The work runs on the probe's own thread, because
 * building a client can block on a name look-up or a token server; callers that ask meanwhile share the one attempt.
 */
public final class ClusterProbe implements AutoCloseable {

    private static final Logger LOG = LoggerFactory.getLogger(ClusterProbe.class);

    /** How long a caller waits beyond the timeout, for the attempt to hand over its result. */
    private static final Duration SLACK = Duration.ofMillis(250);

    private static final long RETRY_NANOS = TimeUnit.SECONDS.toNanos(1);

    private final String alias;

    private final Duration timeout;

    private final Supplier<List<Map<String, Object>>> logins;

    private final SharedAdmins admins;

    private final ExecutorService threads;

    /** The connections whose security protocol has proved right. */
    private final Set<Map<String, Object>> fitting = ConcurrentHashMap.newKeySet();

    private volatile @Nullable String clusterId;

    private volatile boolean everAnswered;
    private volatile boolean suspended;

    private volatile Reachability last = Reachability.ANSWERED;

    private CompletableFuture<Reachability> attempt = CompletableFuture.completedFuture(Reachability.ANSWERED);

    private long attemptStarted = System.nanoTime() - RETRY_NANOS;

    /** @param logins the settings of each client whose login must work, the reading one first */
    public ClusterProbe(
            String alias, Duration timeout, Supplier<List<Map<String, Object>>> logins, SharedAdmins admins) {
        this.alias = alias;
        this.timeout = timeout;
        this.logins = logins;
        this.admins = admins;
        this.threads = Executors.newCachedThreadPool(Threads.daemons("twin-kafka-probe-" + alias + "-"));
    }

    /** One attempt with these settings alone. */
    public static Reachability once(String alias, Duration timeout, Map<String, Object> settings, SharedAdmins admins) {
        try (ClusterProbe probe = new ClusterProbe(alias, timeout, () -> List.of(settings), admins)) {
            // With no earlier attempt to compare with, every failure would be logged as a new outage.
            return probe.waitFor(CompletableFuture.supplyAsync(() -> probe.ask(settings), probe.threads));
        }
    }

    public Reachability check() {
        return waitFor(start());
    }

    private Reachability waitFor(CompletableFuture<Reachability> result) {
        try {
            return result.get(timeout.plus(SLACK).toMillis(), TimeUnit.MILLISECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return new Reachability("Interrupted", null, false);
        } catch (ExecutionException | TimeoutException e) {
            Reachability before = last;
            return new Reachability(noAnswer(), before.likelyCause(), before.refused());
        }
    }

    public boolean everAnswered() {
        return everAnswered;
    }

    /** While it is suspended, it starts no attempt and logs nothing. */
    public void suspended(boolean value) {
        suspended = value;
    }

    /** Whether the id is known, which asks nothing. */
    public boolean knowsId() {
        return clusterId != null;
    }

    /** Whether any of the addresses accepts a connection in time. Unlike a client, this soon gives up, and logs nothing. */
    public boolean listens(List<String> addresses) {
        List<Callable<Boolean>> tries = addresses.stream()
                .<Callable<Boolean>>map(address -> () -> connect(address))
                .toList();
        try {
            return threads.invokeAny(tries, timeout.toMillis(), TimeUnit.MILLISECONDS);
        } catch (ExecutionException | TimeoutException none) {
            return false;
        } catch (InterruptedException e) {
            throw new InterruptException(e);
        }
    }

    private boolean connect(String address) throws IOException {
        IOException failure = new UnknownHostException(address);
        for (InetAddress host : InetAddress.getAllByName(Addresses.host(address))) {
            try (Socket socket = new Socket(Proxy.NO_PROXY)) {
                socket.connect(new InetSocketAddress(host, Addresses.port(address)), (int) timeout.toMillis() / 2 + 1);
                return true;
            } catch (IOException e) {
                failure = e;
            }
        }
        throw failure;
    }

    /** Never blocks. While the id is unknown, asking starts an attempt, at most once a second. */
    public Optional<String> clusterId() {
        if (clusterId == null) {
            synchronized (this) {
                if (System.nanoTime() - attemptStarted >= RETRY_NANOS) {
                    start();
                }
            }
        }
        return Optional.ofNullable(clusterId);
    }

    /** The finalized level of the {@code group.version} feature. */
    public int groupVersion() throws InterruptedException, ExecutionException, TimeoutException {
        Map<String, Object> settings = logins.get().get(0);
        FinalizedVersionRange range = threads.submit(() -> admins.get(settings)
                        .describeFeatures(new DescribeFeaturesOptions().timeoutMs((int) timeout.toMillis()))
                        .featureMetadata()
                        .get())
                .get(timeout.plus(SLACK).toMillis(), TimeUnit.MILLISECONDS)
                .finalizedFeatures()
                .get("group.version");
        return range == null ? 0 : range.maxVersionLevel();
    }

    private synchronized CompletableFuture<Reachability> start() {
        if (attempt.isDone() && !suspended && !threads.isShutdown()) {
            attemptStarted = System.nanoTime();
            attempt = CompletableFuture.supplyAsync(this::askAll, threads);
        }
        return attempt;
    }

    private Reachability askAll() {
        List<CompletableFuture<Reachability>> asked = logins.get().stream()
                .map(settings -> CompletableFuture.supplyAsync(() -> ask(settings), threads))
                .toList();
        Reachability result = asked.stream().map(CompletableFuture::join).toList().stream()
                .filter(each -> !each.answered())
                .findFirst()
                .orElse(Reachability.ANSWERED);
        everAnswered |= result.answered();
        if (result.answered() != last.answered() && !suspended && !threads.isShutdown()) {
            if (result.answered()) {
                LOG.info("Cluster '{}' answers again", alias);
            } else {
                LOG.warn(
                        "Cluster '{}' does not answer. Likely cause: {} ({})",
                        alias,
                        result.likelyCause(),
                        result.error());
            }
        }
        last = result;
        return result;
    }

    private Reachability ask(Map<String, Object> settings) {
        Duration forDiagnosis = timeout.dividedBy(4);
        String silence = null;
        try {
            KafkaFuture<String> id = admins.get(settings)
                    .describeCluster(new DescribeClusterOptions().timeoutMs((int) timeout.toMillis()))
                    .clusterId();
            long deadline = System.nanoTime() + timeout.toNanos();
            try {
                return answered(id.get(timeout.minus(forDiagnosis).toNanos(), TimeUnit.NANOSECONDS), settings);
            } catch (TimeoutException slow) {
                silence = Diagnosis.ofSilence(settings, forDiagnosis);
                return answered(id.get(Math.max(0, deadline - System.nanoTime()), TimeUnit.NANOSECONDS), settings);
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return new Reachability("Interrupted", null, false);
        } catch (TimeoutException e) {
            return new Reachability(noAnswer(), silence, false);
        } catch (ExecutionException | RuntimeException e) {
            Throwable cause = e.getCause();
            if (cause instanceof AuthorizationException
                    || cause instanceof UnsupportedVersionException
                    || cause instanceof PolicyViolationException) {
                // A service that refuses admin calls has still answered.
                return answered(null, settings);
            }
            if (Diagnosis.isRefusedLogin(e)) {
                fitting.add(ConnectionKeys.of(settings));
            }
            String likelyCause = Diagnosis.of(e, fitting.contains(ConnectionKeys.of(settings)))
                    .orElse(silence);
            return new Reachability(
                    Secrets.in(List.of(settings)).describe(e),
                    likelyCause != null ? likelyCause : Diagnosis.ofSilence(settings, forDiagnosis),
                    Diagnosis.isRefusal(e));
        }
    }

    private Reachability answered(@Nullable String id, Map<String, Object> settings) {
        fitting.add(ConnectionKeys.of(settings));
        if (id != null && !id.isBlank()) {
            clusterId = id;
        } else if (clusterId == null) {
            clusterId = Addresses.in(settings).stream().sorted().collect(Collectors.joining(","));
            LOG.info("Cluster '{}' gives no cluster id, so its address stands in for one", alias);
        }
        return Reachability.ANSWERED;
    }

    private String noAnswer() {
        return "No answer within " + timeout.toMillis() + " ms";
    }

    @Override
    public synchronized void close() {
        threads.shutdownNow();
    }
}
