package dev.twinkafka.internal.switchover.clients;

import dev.twinkafka.internal.cluster.Cluster;
import dev.twinkafka.internal.cluster.settings.ClientRole;
import dev.twinkafka.internal.cluster.settings.ConnectionKeys;
import dev.twinkafka.internal.cluster.settings.Vendor;
import dev.twinkafka.internal.switchover.protocol.MoveLogs;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicReference;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.Callback;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** The application's clients that follow the active cluster, and what they have used. Any thread may use it. */
public final class FollowingClients {

    private static final Pattern REGISTRY_KEY = Pattern.compile(
            "schema\\.registry\\..*|(basic|bearer)\\.auth\\..*|apicurio\\.(registry\\.url|(registry\\.)?(auth|tls|request|proxy)\\..*)");

    /** For every instance to have joined its groups on the new cluster. */
    private static final Duration SETTLING = Duration.ofSeconds(30);

    private final Cluster primary;
    private final Cluster standby;
    private final Gate gate;
    private final Set<Sender> senders = ConcurrentHashMap.newKeySet();
    private final Set<FollowingConsumer> consumers = ConcurrentHashMap.newKeySet();
    private final Set<String> written = ConcurrentHashMap.newKeySet();
    private final Map<TopicPartition, Long> acknowledged = new ConcurrentHashMap<>();
    private final MoveLogs logs;

    private final Runnable onProgress;
    private final AtomicReference<@Nullable Queue<Future<RecordMetadata>>> sampled = new AtomicReference<>();
    private volatile long settlingUntil = System.nanoTime();
    private volatile boolean usesRegistry;

    /**
     *
     * @param onProgress is called when a consumer has opened, come to rest or closed
     */
    public FollowingClients(Cluster primary, Cluster standby, Gate gate, MoveLogs logs, Runnable onProgress) {
        this.logs = logs;
        this.onProgress = onProgress;
        this.primary = primary;
        this.standby = standby;
        this.gate = gate;
    }

    public Gate gate() {
        return gate;
    }

    public Cluster cluster(boolean onStandby) {
        return onStandby ? standby : primary;
    }

    /**
     * The application's own settings, with one cluster's address, login and registry. Nothing of the primary's login stays.
     * Where the standby has no registry, both share the primary's.
     */
    public Map<String, Object> settings(Map<String, Object> own, ClientRole role, boolean onStandby) {
        Map<String, Object> values = new HashMap<>(own);
        noteSerializers(own.entrySet().stream()
                .filter(setting -> setting.getKey().matches("(key|value)\\.(de)?serializer|.*\\.delegate\\.class"))
                .map(Map.Entry::getValue));
        if (!onStandby) {
            return values;
        }
        Map<String, Object> theirs =
                role == ClientRole.PRODUCER ? standby.producerSettings() : standby.consumerSettings();
        values.keySet().removeAll(ConnectionKeys.of(own).keySet());
        values.putAll(ConnectionKeys.of(theirs));
        if (theirs.containsKey("schema.registry.url") || theirs.containsKey("apicurio.registry.url")) {
            values.keySet().removeIf(REGISTRY_KEY.asMatchPredicate());
            theirs.keySet().stream()
                    .filter(REGISTRY_KEY.asMatchPredicate())
                    .forEach(key -> values.put(key, theirs.get(key)));
        }
        Vendor vendor = standby.settings().vendor(values);
        if (role == ClientRole.PRODUCER && vendor.limitsCodecs()) {
            values.put(
                    ProducerConfig.COMPRESSION_TYPE_CONFIG,
                    theirs.getOrDefault(ProducerConfig.COMPRESSION_TYPE_CONFIG, "none"));
        }
        return new HashMap<>(vendor.withLimits(values, role));
    }

    /** Takes classes, their names or instances. */
    public void noteSerializers(Stream<?> serializers) {
        usesRegistry |= serializers.anyMatch(FollowingClients::mayUseRegistry);
    }

    /** Kafka's and Spring's own serializers are known not to, but for those that hide a delegate. */
    public static boolean mayUseRegistry(@Nullable Object serializer) {
        String name = serializer instanceof Class<?> type
                ? type.getName()
                : serializer instanceof String text
                        ? text
                        : serializer == null ? null : serializer.getClass().getName();
        boolean hides = name != null
                && (name.contains(".Delegating")
                        || (name.endsWith(".ErrorHandlingDeserializer")
                                && !(serializer instanceof Class || serializer instanceof String)));
        return hides
                || (name != null && !name.startsWith("org.apache.kafka.") && !name.startsWith("org.springframework."));
    }

    public void noteRegistry() {
        usesRegistry = true;
    }

    public boolean usesRegistry() {
        return usesRegistry;
    }

    public void noteWritten(String topic) {
        if (!written.contains(topic)) {
            written.add(topic);
        }
    }

    /** Once the record is in a producer's buffer, so that a flush covers any send that is not noted. */
    public <F extends Future<RecordMetadata>> F noteSent(F send) {
        Queue<Future<RecordMetadata>> sends = sampled.get();
        if (sends != null) {
            sends.add(send);
        }
        return send;
    }

    public void noteSendsIn(Queue<Future<RecordMetadata>> sends) {
        sampled.set(sends);
    }

    public void stopNotingSendsIn(Queue<Future<RecordMetadata>> sends) {
        sampled.compareAndSet(sends, null);
    }

    public Set<String> written() {
        return new TreeSet<>(written);
    }

    /** With {@code acks=1} a record is acknowledged before the high watermark has passed it. */
    public static boolean acknowledgesEarly(Map<String, Object> producerSettings) {
        return String.valueOf(producerSettings.get(ProducerConfig.ACKS_CONFIG))
                .strip()
                .equals("1");
    }

    Callback noting(@Nullable Callback callback, boolean onStandby) {
        return (metadata, error) -> {
            if (error == null) {
                noteAcknowledged(metadata, onStandby);
            }
            if (callback != null) {
                callback.onCompletion(metadata, error);
            }
        };
    }

    public void noteAcknowledged(RecordMetadata record, boolean onStandby) {
        if (onStandby == gate.onStandby()) {
            acknowledged.merge(new TopicPartition(record.topic(), record.partition()), record.offset() + 1, Math::max);
        }
    }

    public void replicated(TopicPartition partition, long highWatermark, boolean onStandby) {
        acknowledged.computeIfPresent(
                partition, (key, end) -> onStandby == gate.onStandby() && end <= highWatermark ? null : end);
    }

    /** The offset after the last such record in each partition of the active cluster. */
    public Map<TopicPartition, Long> acknowledged() {
        return Map.copyOf(acknowledged);
    }

    public Set<Sender> senders() {
        return senders;
    }

    public void opened(FollowingConsumer consumer) {
        consumers.add(consumer);
        onProgress();
    }

    public void closed(FollowingConsumer consumer) {
        consumers.remove(consumer);
        onProgress();
    }

    public void onProgress() {
        onProgress.run();
    }

    /** Those that are open. */
    public List<FollowingConsumer> consumers() {
        return List.copyOf(consumers);
    }

    SkippedRecords skippedRecords(String group) {
        String move = logs.active().move();
        return new SkippedRecords(
                () -> logs.arrival().placesOf(group),
                partition -> logs.pass(move, group, partition, System.nanoTime()));
    }

    public String describe(Throwable error) {
        return primary.describe(error, standby);
    }

    /**
     * Cuts the consumers of a cluster off from it, and forgets its offsets.
     *
     * @param planned whether that cluster is known to answer
     */
    public void leave(boolean onStandby, boolean planned) {
        acknowledged.clear();
        if (!consumers.isEmpty()) {
            settlingUntil = System.nanoTime() + SETTLING.toNanos();
        }
        consumers.stream()
                .filter(consumer -> consumer.onStandby() == onStandby)
                .forEach(consumer -> consumer.abandon(planned));
    }

    /** Whether a move is so recent that it may still cause a rebalance. */
    boolean hasJustMoved() {
        return System.nanoTime() - settlingUntil < 0;
    }

    public void prepare(boolean onStandby, Set<String> topics) {
        senders.forEach(sender -> sender.prepare(onStandby, topics));
    }

    public void flush(boolean onStandby) {
        senders.forEach(sender -> sender.flush(onStandby));
    }

    /** Returns what closes each producer of that cluster. */
    public List<Runnable> detach(boolean onStandby) {
        return senders.stream().map(sender -> sender.detach(onStandby)).toList();
    }
}
