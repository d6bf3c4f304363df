package dev.twinkafka.internal.autoconfigure.cluster;

import dev.twinkafka.internal.autoconfigure.properties.UnquotedTextCheck;
import dev.twinkafka.internal.cluster.settings.Addresses;
import dev.twinkafka.internal.cluster.settings.ClientRole;
import dev.twinkafka.internal.cluster.settings.ClusterName;
import dev.twinkafka.internal.config.InvalidSettingException;
import dev.twinkafka.internal.environment.BootLine;
import dev.twinkafka.internal.environment.BootProperties;
import dev.twinkafka.internal.environment.ClusterConfiguration;
import dev.twinkafka.internal.environment.ClusterNames;
import dev.twinkafka.internal.environment.SerializerSettings;
import dev.twinkafka.internal.environment.SettingReader;
import dev.twinkafka.internal.environment.SpringSettings;
import dev.twinkafka.internal.factories.ClientFactories;
import dev.twinkafka.internal.factories.ClientMeters;
import dev.twinkafka.internal.factories.ClusterAdmin;
import dev.twinkafka.internal.factories.ClusterConsumerFactory;
import dev.twinkafka.internal.factories.ClusterProducerFactory;
import dev.twinkafka.internal.factories.KafkaCluster;
import dev.twinkafka.internal.factories.RetirementWatch;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.ssl.SslBundles;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.kafka.core.ConsumerFactory;
import org.springframework.kafka.core.MicrometerConsumerListener;
import org.springframework.kafka.core.MicrometerProducerListener;
import org.springframework.kafka.core.ProducerFactory;

/** Reads every cluster's settings, and builds the factories and the admin of each in the same way. */
public final class ClusterWiring implements AutoCloseable {

    /** Boot's customizers for client metrics. They cannot tag the cluster, so ours stand in for them. */
    private static final String PRODUCER_METRICS = "kafkaProducerMetrics";

    private static final String CONSUMER_METRICS = "kafkaConsumerMetrics";

    private static final BootLine.Types BOOT = BootLine.CURRENT.types();

    private final ConfigurableListableBeanFactory beans;

    private final ClusterBeans clusterBeans;

    private final ClientMeters clientMeters;

    private final Map<ClusterName, KafkaCluster> clusters = new LinkedHashMap<>();
    private final RetirementWatch retirements;

    public ClusterWiring(ConfigurableApplicationContext context) {
        BootProperties primaryProperties = new BootProperties(context.getBean(BOOT.properties()));
        UnquotedTextCheck.run(context.getEnvironment());
        this.beans = context.getBeanFactory();
        this.clusterBeans = new ClusterBeans(beans);
        this.clientMeters = new ClientMeters(new SettingReader(context.getEnvironment())
                .number("twin-kafka.partition-metrics-limit")
                .orElse(100));
        for (ClusterName name : ClusterNames.in(context.getEnvironment())) {
            clusters.put(
                    name,
                    read(
                            name,
                            name.isPrimary()
                                    ? primaryProperties
                                    : ClusterKafkaProperties.bind(name, context.getEnvironment(), context),
                            context));
        }
        ClusterSetCheck.run(clusters().stream().map(KafkaCluster::configuration).toList(), beans);
        this.retirements = new RetirementWatch(clusters());
    }

    public RetirementWatch retirements() {
        return retirements;
    }

    public Set<ClusterName> names() {
        return clusters.keySet();
    }

    public List<KafkaCluster> clusters() {
        return List.copyOf(clusters.values());
    }

    public KafkaCluster cluster(ClusterName clusterName) {
        KafkaCluster cluster = clusters.get(clusterName);
        if (cluster == null) {
            throw InvalidSettingException.of(
                    clusterName.key("kafka.bootstrap-servers"),
                    null,
                    "the application was built ahead of time with beans for that cluster",
                    "Set it, or build the application without the cluster.");
        }
        return cluster;
    }

    BootProperties properties(ClusterName clusterName) {
        return cluster(clusterName).configuration().spring().properties();
    }

    ClusterBeans clusterBeans() {
        return clusterBeans;
    }

    MixedClustersCheck mixedClusters() {
        return new MixedClustersCheck(this, beans);
    }

    /** The cluster that a producer or consumer factory talks to, even before that cluster's own factories exist. */
    Optional<ClusterName> clusterOfFactory(@Nullable Object factory) {
        List<String> address = ClusterBeans.addressOf(factory);
        return clusterBeans
                .clusterOfFactory(factory)
                .or(() -> names().stream()
                        .filter(cluster -> isAt(cluster, address))
                        .findFirst());
    }

    /** Whether one of these brokers is among those that the cluster's settings name. */
    public boolean isAt(ClusterName clusterName, List<String> address) {
        return Stream.of(ClientRole.values())
                .map(cluster(clusterName).settings()::client)
                .anyMatch(client -> !Collections.disjoint(address, Addresses.in(client.values())));
    }

    public ClusterProducerFactory producerFactory(ClusterName clusterName) {
        String keys = cluster(clusterName).configuration().spring().prefix();
        ClusterProducerFactory factory =
                new ClusterProducerFactory(cluster(clusterName), values(clusterName, ClientRole.PRODUCER));
        String prefix =
                properties(clusterName).text("producer.transactionIdPrefix").orElse(null);
        if (prefix != null) {
            factory.requireEnabled(keys + ".producer.transaction-id-prefix");
            factory.setTransactionIdPrefix(prefix);
        }
        if (properties(clusterName).text("template.transactionIdPrefix").isPresent()) {
            factory.requireEnabled(keys + ".template.transaction-id-prefix");
        }
        meterRegistry()
                .ifPresent(registry -> factory.addListener(new MicrometerProducerListener<>(
                        registry, ClientMeters.tags(cluster(clusterName).alias()))));
        clusterBeans
                .ordered(clusterName, BOOT.producerCustomizer(), PRODUCER_METRICS)
                .forEach(customizer -> BootLine.CURRENT.customize(customizer, factory));
        return factory;
    }

    public ClusterConsumerFactory consumerFactory(ClusterName clusterName) {
        KafkaCluster cluster = cluster(clusterName);
        ClusterConsumerFactory factory = new ClusterConsumerFactory(cluster, values(clusterName, ClientRole.CONSUMER));
        meterRegistry()
                .ifPresent(registry -> factory.addListener(
                        new MicrometerConsumerListener<>(registry, ClientMeters.tags(cluster.alias()))));
        clusterBeans
                .ordered(clusterName, BOOT.consumerCustomizer(), CONSUMER_METRICS)
                .forEach(customizer -> BootLine.CURRENT.customize(customizer, factory));
        return factory;
    }

    public ClusterAdmin admin(ClusterName clusterName) {
        return new ClusterAdmin(cluster(clusterName), retirements, properties(clusterName));
    }

    @Override
    public void close() {
        retirements.close();
        clusters.values().forEach(KafkaCluster::close);
    }

    private Map<String, Object> values(ClusterName clusterName, ClientRole role) {
        Map<String, Object> values =
                new HashMap<>(cluster(clusterName).settings().client(role).values());
        beans.getBeanProvider(SerializerSettings.class)
                .orderedStream()
                .forEach(extra -> extra.of(clusterName, role).forEach(values::putIfAbsent));
        return values;
    }

    private Optional<MeterRegistry> meterRegistry() {
        return beans.containsBean(PRODUCER_METRICS)
                ? Optional.ofNullable(beans.getBeanProvider(MeterRegistry.class).getIfUnique())
                : Optional.empty();
    }

    private KafkaCluster read(
            ClusterName clusterName, BootProperties properties, ConfigurableApplicationContext context) {
        // Boot's own details only repeat the properties, and would hide a client file's address behind their default.
        Object connection = clusterBeans
                .unique(clusterName, BOOT.connectionDetails())
                .filter(details -> !details.getClass()
                        .getPackageName()
                        .equals(BOOT.properties().getPackageName()))
                .orElse(null);
        SpringSettings spring = new SpringSettings(
                clusterName,
                properties,
                connection,
                beans.getBeanProvider(SslBundles.class).getIfAvailable(),
                context.getEnvironment());
        return new KafkaCluster(
                new ClusterConfiguration(clusterName, spring, context.getEnvironment(), context),
                new FactoryBeans(clusterName));
    }

    /** Looks the factories up on first use, since building them needs the cluster. */
    private final class FactoryBeans implements ClientFactories {

        private final Supplier<Optional<ProducerFactory<Object, Object>>> producers;

        private final Supplier<Optional<ConsumerFactory<Object, Object>>> consumers;

        private final Supplier<Optional<MeterRegistry>> registry = once(ClusterWiring.this::meterRegistry);

        FactoryBeans(ClusterName clusterName) {
            this.producers = once(() -> clusterBeans.unique(clusterName, ProducerFactory.class));
            this.consumers = once(() -> clusterBeans.unique(clusterName, ConsumerFactory.class));
        }

        @Override
        public Optional<ProducerFactory<Object, Object>> producerFactory() {
            return producers.get();
        }

        @Override
        public Optional<ConsumerFactory<Object, Object>> consumerFactory() {
            return consumers.get();
        }

        @Override
        public Optional<MeterRegistry> meterRegistry() {
            return registry.get();
        }

        @Override
        public ClientMeters clientMeters() {
            return clientMeters;
        }

        /** Takes no lock: one held while a bean is created could deadlock with the bean factory's own. */
        private static <T> Supplier<T> once(Supplier<T> lookUp) {
            AtomicReference<T> found = new AtomicReference<>();
            return () -> found.updateAndGet(value -> value != null ? value : lookUp.get());
        }
    }
}
