package dev.twinkafka.internal.switchover.clients;

import dev.twinkafka.internal.cluster.KafkaCluster;
import dev.twinkafka.internal.cluster.settings.ClientRole;
import dev.twinkafka.internal.cluster.settings.ConnectionKeys;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.kafka.support.serializer.ErrorHandlingDeserializer;

/** The application's clients that follow the active cluster, and what they have used. Any thread may use it. */
public final class FollowingClients {

    private static final Pattern REGISTRY_KEY = Pattern.compile(
            "schema\\.registry\\..*|(basic|bearer)\\.auth\\..*|apicurio\\.(registry\\.url|(registry\\.)?(auth|tls|request|proxy)\\..*)");

    private final KafkaCluster primary;
    private final KafkaCluster standby;
    private final Gate gate;
    private final Set<Sender> senders = ConcurrentHashMap.newKeySet();
    private final Set<FollowingConsumer> consumers = ConcurrentHashMap.newKeySet();
    private final Set<String> written = ConcurrentHashMap.newKeySet();
    private final Set<String> staticMembers = ConcurrentHashMap.newKeySet();
    private final Set<String> failedCommits = ConcurrentHashMap.newKeySet();
    private volatile boolean usesRegistry;

    public FollowingClients(KafkaCluster primary, KafkaCluster standby, Gate gate) {
        this.primary = primary;
        this.standby = standby;
        this.gate = gate;
    }

    public Gate gate() {
        return gate;
    }

    KafkaCluster cluster(boolean onStandby) {
        return onStandby ? standby : primary;
    }

    /**
     * The application's own settings, with one cluster's address, login and registry. Nothing of the primary's login stays.
     * Where the standby has no registry, both share the primary's.
     */
    Map<String, Object> settings(Map<String, Object> own, ClientRole role, boolean onStandby) {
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
        return new HashMap<>(standby.settings().vendor(values).withLimits(values, role));
    }

    /** Takes classes, their names or instances. */
    void noteSerializers(Stream<?> serializers) {
        usesRegistry |= serializers.anyMatch(FollowingClients::mayUseRegistry);
    }

    /** Kafka's and Spring's own serializers are known not to, but for those that hide a delegate. */
    public static boolean mayUseRegistry(@Nullable Object serializer) {
        String name = serializer instanceof Class<?> type
                ? type.getName()
                : serializer instanceof String text
                        ? text
                        : serializer == null ? null : serializer.getClass().getName();
        boolean hides =
                name != null && (name.contains(".Delegating") || serializer instanceof ErrorHandlingDeserializer);
        return hides
                || (name != null && !name.startsWith("org.apache.kafka.") && !name.startsWith("org.springframework."));
    }

    void noteRegistry() {
        usesRegistry = true;
    }

    public boolean usesRegistry() {
        return usesRegistry;
    }

    void noteWritten(String topic) {
        if (!written.contains(topic)) {
            written.add(topic);
        }
    }

    public Set<String> written() {
        return new TreeSet<>(written);
    }

    public Set<String> staticMembers() {
        return new TreeSet<>(staticMembers);
    }

    Set<Sender> senders() {
        return senders;
    }

    void opened(FollowingConsumer consumer, @Nullable Object staticId) {
        consumers.add(consumer);
        Optional.ofNullable(staticId).ifPresent(id -> staticMembers.add(id.toString()));
    }

    void closed(FollowingConsumer consumer) {
        consumers.remove(consumer);
    }

    /** The group of each consumer that is open; empty text for one with none. */
    public Set<String> openGroups() {
        return consumers.stream().map(FollowingConsumer::group).collect(Collectors.toSet());
    }

    /** The same for those that have been told to leave. */
    public Set<String> leavingGroups() {
        return consumers.stream()
                .filter(FollowingConsumer::leaving)
                .map(FollowingConsumer::group)
                .collect(Collectors.toSet());
    }

    public Set<String> groupsOutsideContainers() {
        return consumers.stream()
                .filter(consumer -> !consumer.inContainer())
                .map(FollowingConsumer::group)
                .collect(Collectors.toSet());
    }

    public Set<String> consumerTokens() {
        return consumers.stream().map(FollowingConsumer::token).collect(Collectors.toCollection(TreeSet::new));
    }

    public boolean hasConsumersOn(boolean onStandby) {
        return consumers.stream().anyMatch(consumer -> consumer.onStandby() == onStandby);
    }

    /** Whether a consumer of the group has handed out records that are not yet committed. */
    public boolean awaitsCommits(@Nullable String group) {
        return consumers.stream().anyMatch(consumer -> consumer.group().equals(group) && consumer.awaitsCommits());
    }

    /** The groups whose last commits have failed. */
    public Set<String> failedCommits() {
        return failedCommits;
    }

    public void forgetFailedCommits() {
        failedCommits.clear();
    }

    public String describe(Throwable error) {
        return primary.describe(error, standby);
    }

    /** Notes that the open consumers are about to be stopped. */
    public void leave() {
        consumers.forEach(FollowingConsumer::leave);
    }

    /** Cuts the consumers of a cluster off from it, so that none waits for brokers that may be dead. */
    public void abandonConsumers(boolean onStandby) {
        consumers.stream().filter(consumer -> consumer.onStandby() == onStandby).forEach(FollowingConsumer::abandon);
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
