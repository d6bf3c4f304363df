package dev.twinkafka.internal.factories;

import dev.twinkafka.internal.cluster.Cluster;
import dev.twinkafka.internal.cluster.ClusterIdentity;
import dev.twinkafka.internal.cluster.RetiredClusterException;
import dev.twinkafka.internal.cluster.Retirement;
import dev.twinkafka.internal.cluster.admin.AdminCalls;
import dev.twinkafka.internal.cluster.client.ClientLogs;
import dev.twinkafka.internal.cluster.client.ClusterProbe;
import dev.twinkafka.internal.cluster.client.Reachability;
import dev.twinkafka.internal.cluster.client.SharedAdmins;
import dev.twinkafka.internal.cluster.settings.Addresses;
import dev.twinkafka.internal.cluster.settings.ClientRole;
import dev.twinkafka.internal.cluster.settings.ClientSettings;
import dev.twinkafka.internal.cluster.settings.ClusterSettings;
import dev.twinkafka.internal.cluster.settings.ConnectionKeys;
import dev.twinkafka.internal.cluster.settings.GroupProtocol;
import dev.twinkafka.internal.environment.ClusterConfiguration;
import java.time.Duration;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.clients.CommonClientConfigs;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.jspecify.annotations.Nullable;
import org.springframework.kafka.core.ConsumerFactory;
import org.springframework.kafka.core.ProducerFactory;

/**
 * A real cluster. Its clients follow the application's own factories, so whatever a customizer or a declared factory
 * sets reaches them too. Nothing connects until it is first needed.
 */
public final class KafkaCluster implements Cluster, AutoCloseable {

    private static final AtomicInteger UNNAMED = new AtomicInteger();

    private final ClusterConfiguration configuration;
    private final ClusterSettings settings;

    private final ClientFactories factories;

    private final ClientLogs logs = new ClientLogs();

    private final SharedAdmins admins;

    private final OwnedClients clients;

    private final ClusterProbe probe;

    private final GroupProtocol groupProtocol;
    private final Set<ClientRole> used = ConcurrentHashMap.newKeySet();

    private final Map<Class<?>, Object> shared = new ConcurrentHashMap<>();
    private final long createdAt = System.nanoTime();
    private volatile @Nullable Long firstUsedAt;
    private volatile BooleanSupplier standingBy = () -> false;
    private volatile @Nullable Retirement retirement;
    private volatile boolean dropped;

    /** Why it gives out no client. That begins a moment after it is gone, so that its routes can stop in good order. */
    private volatile @Nullable String refusal;

    public KafkaCluster(ClusterConfiguration configuration, ClientFactories factories) {
        this.configuration = configuration;
        this.settings = configuration.settings();
        this.factories = factories;
        this.admins = new SharedAdmins(settings.clusterName(), logs);
        this.clients = new OwnedClients(factories, settings.alias());
        this.probe = new ClusterProbe(settings.alias(), settings.health().timeout(), this::logins, admins);
        this.groupProtocol = new GroupProtocol(settings.alias(), probe::groupVersion, this::describe);
    }

    @Override
    public ClusterSettings settings() {
        return settings;
    }

    public ClusterConfiguration configuration() {
        return configuration;
    }

    public ClientLogs logs() {
        return logs;
    }

    @Override
    public String bootstrapServers() {
        return Stream.of(reading(), writing())
                .flatMap(client -> Addresses.in(client).stream())
                .distinct()
                .collect(Collectors.joining(","));
    }

    /** Whether one of these brokers is among those that its clients start from. */
    public boolean isAt(List<String> addresses) {
        return !Collections.disjoint(addresses, List.of(bootstrapServers().split(",")));
    }

    /** Where {@link #bootstrapServers()} came from. */
    public String addressOrigin() {
        return Stream.of(ClientRole.values())
                .map(role -> {
                    ClientSettings client = settings.client(orOther(role));
                    return Addresses.in(client.values()).equals(Addresses.in(effective(orOther(role))))
                            ? client.addressOrigin()
                            : "the application's own factory or customizer";
                })
                .distinct()
                .collect(Collectors.joining(" and "));
    }

    /** Whether this is a secondary that nothing has configured or used, so that nothing is to connect to it. */
    public boolean dormant() {
        return firstUsedAt == null && startsDormant();
    }

    boolean startsDormant() {
        return !clusterName().isPrimary()
                && !settings.mentioned()
                && addressOrigin().equals(ClusterSettings.BUILT_IN)
                && factories
                        .producerFactory()
                        .filter(ClusterProducerFactory.class::isInstance)
                        .isPresent()
                && factories
                        .consumerFactory()
                        .filter(ClusterConsumerFactory.class::isInstance)
                        .isPresent();
    }

    /** The application has built such a client, so health must try its login. */
    void use(ClientRole role) {
        requireInService();
        used.add(role);
        wake();
    }

    void wake() {
        if (firstUsedAt == null) {
            firstUsedAt = System.nanoTime();
        }
    }

    /** Under a switchover, says whether the application works on the other cluster. */
    public void standingBy(BooleanSupplier value) {
        standingBy = value;
    }

    public boolean standingBy() {
        return standingBy.getAsBoolean();
    }

    /** Whether the application is down without it. */
    public boolean required() {
        return settings.health().required() && !standingBy();
    }

    /** Whether it has never answered, and has not had long to do so since the start or since it woke. */
    public boolean inStartupGrace() {
        Long woke = firstUsedAt;
        long since = woke != null && startsDormant() ? woke : createdAt;
        return !probe.everAnswered()
                && Duration.ofNanos(System.nanoTime() - since)
                                .compareTo(settings.health().startupGrace())
                        < 0;
    }

    @Override
    public Optional<String> identity() {
        return settings.identity().or(probe::clusterId);
    }

    @Override
    public Optional<String> clusterId() {
        return probe.clusterId();
    }

    @Override
    public Reachability probe() {
        return whyGone().map(reason -> new Reachability(reason, null, true)).orElseGet(probe::check);
    }

    @Override
    public Optional<Retirement> retirement() {
        return Optional.ofNullable(retirement);
    }

    @Override
    public boolean isDropped() {
        return dropped;
    }

    void judged(@Nullable Retirement retired, boolean isDropped) {
        if (retired == null && !isDropped) {
            refusal = null;
        }
        retirement = retired;
        dropped = isDropped;
        probe.suspended(isGone());
    }

    /** If it is gone, gives out no more clients and closes those that it shares. */
    void disconnectIfGone() {
        refusal = whyGone().orElse(null);
        if (refusal != null) {
            admins.release();
        }
    }

    /** Null until it has answered. This asks nothing. */
    @Nullable
    ClusterIdentity knownIdentity() {
        return probe.knowsId() ? ClusterIdentity.of(this).orElse(null) : null;
    }

    /** Whether its topics can be read with a login that is in use. Where nothing listens, no client is built to find out. */
    boolean isReadable() {
        return consumerEnabled()
                && logins().contains(reading())
                && (probe.knowsId()
                        || (probe.listens(Addresses.in(reading()))
                                && !isGone()
                                && probe.check().answered()));
    }

    /** Looks up the beans that its clients need. Another thread could not, while this one is creating beans. */
    void findBeans() {
        logins();
        factories.meterRegistry();
    }

    private void connecting() {
        String reason = refusal;
        if (reason != null) {
            throw new RetiredClusterException(reason);
        }
        wake();
    }

    /** Probes with a client of its own that is closed afterwards, so health and the cluster's id are untouched. */
    Reachability probeWith(Map<String, Object> client) {
        try (SharedAdmins own = new SharedAdmins(clusterName(), logs)) {
            return ClusterProbe.once(alias(), settings.health().timeout(), client, own);
        }
    }

    @Override
    public boolean createsTopics() {
        return settings.vendor(writing()).createsTopics();
    }

    @Override
    public Map<String, Object> producerSettings() {
        return effective(ClientRole.PRODUCER);
    }

    @Override
    public Map<String, Object> consumerSettings() {
        return effective(ClientRole.CONSUMER);
    }

    @Override
    public Producer<byte[], byte[]> createProducer(Map<String, Object> overrides) {
        return logs.build(owned(ClientRole.PRODUCER, overrides), clients::producer);
    }

    @Override
    public Consumer<byte[], byte[]> createConsumer(Map<String, Object> overrides, Map<String, Object> classicDefaults) {
        Map<String, Object> values = resolveGroupProtocol(owned(ClientRole.CONSUMER, overrides));
        if (GroupProtocol.isClassic(values)) {
            classicDefaults.forEach(values::putIfAbsent);
        }
        return logs.build(values, clients::consumer);
    }

    @Override
    public boolean wrapsClients() {
        return clients.arePostProcessed();
    }

    /** A copy of a consumer's settings in which {@code group.protocol=auto} is decided. It may wait for the cluster. */
    public Map<String, Object> resolveGroupProtocol(Map<String, Object> consumerSettings) {
        return groupProtocol.resolve(consumerSettings, !isGone());
    }

    @Override
    public AdminCalls readingAdmin() {
        connecting();
        return new AdminCalls(admins.get(reading()));
    }

    @Override
    public AdminCalls writingAdmin() {
        connecting();
        return new AdminCalls(admins.get(writing()));
    }

    @Override
    public <T> T shared(Class<T> type, Function<Cluster, T> maker) {
        return type.cast(shared.computeIfAbsent(type, key -> maker.apply(this)));
    }

    @Override
    public void close() {
        probe.close();
        admins.close();
    }

    private Map<String, Object> owned(ClientRole role, Map<String, Object> overrides) {
        settings.require(role, role == ClientRole.PRODUCER ? "Sending a record" : "Reading records");
        connecting();
        Map<String, Object> values = new HashMap<>(effective(role));
        values.remove(ProducerConfig.TRANSACTIONAL_ID_CONFIG);
        values.remove(ConsumerConfig.KEY_DESERIALIZER_CLASS_CONFIG);
        values.remove(ConsumerConfig.VALUE_DESERIALIZER_CLASS_CONFIG);
        values.put(
                CommonClientConfigs.CLIENT_ID_CONFIG,
                "twin-kafka-" + clusterName().label() + "-" + role.label() + "-" + UNNAMED.incrementAndGet());
        values.putAll(overrides);
        values.values().removeIf(Objects::isNull);
        return values;
    }

    private List<Map<String, Object>> logins() {
        Map<String, Object> reading = reading();
        Map<String, Object> writing = writing();
        if (!used.contains(ClientRole.CONSUMER) && ConnectionKeys.isUnusedBeside(reading, writing)) {
            return List.of(writing);
        }
        return ConnectionKeys.of(reading).equals(ConnectionKeys.of(writing))
                        || (!used.contains(ClientRole.PRODUCER) && ConnectionKeys.isUnusedBeside(writing, reading))
                ? List.of(reading)
                : List.of(reading, writing);
    }

    private Map<String, Object> reading() {
        return effective(orOther(ClientRole.CONSUMER));
    }

    private Map<String, Object> writing() {
        return effective(orOther(ClientRole.PRODUCER));
    }

    private ClientRole orOther(ClientRole role) {
        return settings.client(role).enabled() ? role : role.other();
    }

    private Map<String, Object> effective(ClientRole role) {
        Map<String, Object> values = declared(role);
        ClientSettings configured = settings.client(role);
        // An application that declared only its producer factory has still said where the cluster is.
        if (configured.addressIsDefault() && Addresses.in(values).equals(Addresses.in(configured.values()))) {
            Map<String, Object> other = declared(role.other());
            if (!Addresses.in(other).equals(Addresses.in(values))) {
                values = ConnectionKeys.borrow(values, other);
            }
        }
        return Collections.unmodifiableMap(settings.vendor(values).withLimits(values, role));
    }

    private Map<String, Object> declared(ClientRole role) {
        try {
            Optional<Map<String, Object>> values = role == ClientRole.PRODUCER
                    ? factories.producerFactory().map(ProducerFactory::getConfigurationProperties)
                    : factories.consumerFactory().map(ConsumerFactory::getConfigurationProperties);
            return values.filter(map -> map.containsKey(Addresses.KEY))
                    .orElse(settings.client(role).values());
        } catch (UnsupportedOperationException e) {
            // A factory need not reveal its settings.
            return settings.client(role).values();
        }
    }
}
