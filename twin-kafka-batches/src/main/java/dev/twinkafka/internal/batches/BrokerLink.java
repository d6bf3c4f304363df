package dev.twinkafka.internal.batches;

import static java.util.Objects.requireNonNullElse;

import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.apache.kafka.clients.ApiVersions;
import org.apache.kafka.clients.BootstrapConfiguration;
import org.apache.kafka.clients.ClientResponse;
import org.apache.kafka.clients.ClientUtils;
import org.apache.kafka.clients.CommonClientConfigs;
import org.apache.kafka.clients.ManualMetadataUpdater;
import org.apache.kafka.clients.MetadataRecoveryStrategy;
import org.apache.kafka.clients.NetworkClient;
import org.apache.kafka.clients.admin.AdminClientConfig;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.Node;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.common.errors.DisconnectException;
import org.apache.kafka.common.memory.MemoryPool;
import org.apache.kafka.common.metrics.Metrics;
import org.apache.kafka.common.network.NetworkReceive;
import org.apache.kafka.common.network.Selector;
import org.apache.kafka.common.requests.AbstractRequest;
import org.apache.kafka.common.utils.Time;
import org.apache.kafka.common.utils.internals.LogContext;

/** Connections to a cluster's brokers, with a thread that sends each broker its requests in order. It retries nothing. */
final class BrokerLink implements AutoCloseable {
    private static final int MAX_IN_FLIGHT = 128;
    private static final long BUSY_POLL_MS = 100;
    private static final long IDLE_POLL_MS = 60_000;

    private record Call(Node broker, AbstractRequest.Builder<?> request, CompletableFuture<ClientResponse> answer) {}

    private final Metrics metrics = new Metrics();
    private final NetworkClient client;
    private final String clientId;
    private final int requestTimeoutMs;
    private final Thread thread;
    private final Queue<Call> incoming = new ConcurrentLinkedQueue<>();
    private final Map<Node, Queue<Call>> waiting = new HashMap<>();
    private final Set<CompletableFuture<ClientResponse>> unanswered = ConcurrentHashMap.newKeySet();
    private volatile boolean closed;

    /** @param settings a producer's or a consumer's, of which those for the connection count */
    BrokerLink(Map<String, Object> settings, String clientId, MemoryPool memory) {
        Map<String, Object> values = new HashMap<>(settings);
        // The operating system's own tuning fills a long link.
        values.putIfAbsent(CommonClientConfigs.SEND_BUFFER_CONFIG, -1);
        values.putIfAbsent(CommonClientConfigs.RECEIVE_BUFFER_CONFIG, -1);
        AbstractConfig config = new AbstractConfig(AdminClientConfig.configDef(), values, false);
        LogContext log = new LogContext("[Batches clientId=" + clientId + "] ");
        this.requestTimeoutMs = config.getInt(CommonClientConfigs.REQUEST_TIMEOUT_MS_CONFIG);
        this.clientId = clientId;
        this.client = new NetworkClient(
                new Selector(
                        NetworkReceive.UNLIMITED,
                        config.getLong(CommonClientConfigs.CONNECTIONS_MAX_IDLE_MS_CONFIG),
                        metrics,
                        Time.SYSTEM,
                        "batches",
                        Map.of(),
                        false,
                        false,
                        ClientUtils.createChannelBuilder(config, Time.SYSTEM, log),
                        memory,
                        log),
                new ManualMetadataUpdater(),
                clientId,
                MAX_IN_FLIGHT,
                // Without a pause, a new connection would hide the failure of the last from those who wait.
                Math.max(2 * BUSY_POLL_MS, config.getLong(CommonClientConfigs.RECONNECT_BACKOFF_MS_CONFIG)),
                config.getLong(CommonClientConfigs.RECONNECT_BACKOFF_MAX_MS_CONFIG),
                config.getInt(CommonClientConfigs.SEND_BUFFER_CONFIG),
                config.getInt(CommonClientConfigs.RECEIVE_BUFFER_CONFIG),
                requestTimeoutMs,
                config.getLong(CommonClientConfigs.SOCKET_CONNECTION_SETUP_TIMEOUT_MS_CONFIG),
                config.getLong(CommonClientConfigs.SOCKET_CONNECTION_SETUP_TIMEOUT_MAX_MS_CONFIG),
                Time.SYSTEM,
                true,
                new ApiVersions(),
                log,
                MetadataRecoveryStrategy.NONE,
                BootstrapConfiguration.DISABLED,
                false);
        this.thread = new Thread(this::run, clientId + "-batches");
        thread.setDaemon(true);
        thread.start();
    }

    String clientId() {
        return clientId;
    }

    int requestTimeoutMs() {
        return requestTimeoutMs;
    }

    /** The answer always comes, on the link's thread, or fails with a KafkaException. */
    CompletableFuture<ClientResponse> send(Node broker, AbstractRequest.Builder<?> request) {
        CompletableFuture<ClientResponse> answer = new CompletableFuture<>();
        unanswered.add(answer);
        answer.whenComplete((response, error) -> unanswered.remove(answer));
        incoming.add(new Call(broker, request, answer));
        if (closed) {
            answer.completeExceptionally(new DisconnectException("The connection was closed"));
        } else {
            client.wakeup();
        }
        return answer;
    }

    private void run() {
        KafkaException end = new DisconnectException("The connection was closed");
        try {
            while (!closed) {
                for (Call call = incoming.poll(); call != null; call = incoming.poll()) {
                    waiting.computeIfAbsent(call.broker(), broker -> new ArrayDeque<>())
                            .add(call);
                }
                waiting.forEach(this::sendWaiting);
                waiting.values().removeIf(Queue::isEmpty);
                client.poll(unanswered.isEmpty() ? IDLE_POLL_MS : BUSY_POLL_MS, Time.SYSTEM.milliseconds());
            }
        } catch (RuntimeException | Error e) {
            end = new KafkaException("The connection for batches failed", e);
        } finally {
            closed = true;
            client.close();
            metrics.close();
            for (CompletableFuture<ClientResponse> answer : unanswered) {
                answer.completeExceptionally(end);
            }
        }
    }

    private void sendWaiting(Node broker, Queue<Call> calls) {
        long now = Time.SYSTEM.milliseconds();
        while (!calls.isEmpty() && client.ready(broker, now)) {
            Call call = calls.remove();
            client.send(
                    client.newClientRequest(
                            broker.idString(),
                            call.request(),
                            now,
                            true,
                            requestTimeoutMs,
                            response -> complete(call, response)),
                    now);
        }
        while (!calls.isEmpty() && client.connectionFailed(broker)) {
            calls.remove()
                    .answer()
                    .completeExceptionally(requireNonNullElse(client.authenticationException(broker), lost(broker)));
        }
    }

    private static void complete(Call call, ClientResponse response) {
        if (response.hasResponse()) {
            call.answer().complete(response);
        } else {
            call.answer()
                    .completeExceptionally(
                            response.versionMismatch() != null
                                    ? response.versionMismatch()
                                    : requireNonNullElse(response.authenticationException(), lost(call.broker())));
        }
    }

    private static KafkaException lost(Node broker) {
        return new DisconnectException("The broker at " + broker.host() + ":" + broker.port() + " did not answer");
    }

    static KafkaException causeOf(Throwable error) {
        Throwable cause = error instanceof CompletionException ? requireNonNullElse(error.getCause(), error) : error;
        return cause instanceof KafkaException known ? known : new KafkaException(cause);
    }

    /** Whether it is of no more use. */
    boolean closed() {
        return closed;
    }

    /** Once it returns, nothing more is sent, and every answer has come or failed. */
    @Override
    public void close() {
        closed = true;
        client.wakeup();
        try {
            thread.join(5_000);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
