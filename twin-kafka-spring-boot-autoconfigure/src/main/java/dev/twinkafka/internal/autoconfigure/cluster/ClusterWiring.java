package dev.twinkafka.internal.autoconfigure.cluster;

import static java.util.Objects.requireNonNullElse;

import dev.twinkafka.cluster.Side;
import dev.twinkafka.internal.autoconfigure.properties.KeyChecks;
import dev.twinkafka.internal.autoconfigure.properties.TwinKafkaProperties;
import dev.twinkafka.internal.autoconfigure.properties.UnquotedTextCheck;
import dev.twinkafka.internal.cluster.ClusterAdmin;
import dev.twinkafka.internal.cluster.ClusterConsumerFactory;
import dev.twinkafka.internal.cluster.ClusterProducerFactory;
import dev.twinkafka.internal.cluster.KafkaCluster;
import dev.twinkafka.internal.cluster.client.ClientFactories;
import dev.twinkafka.internal.cluster.client.ClientMeters;
import dev.twinkafka.internal.cluster.settings.ClientRole;
import dev.twinkafka.internal.cluster.settings.ClusterSettings;
import dev.twinkafka.internal.cluster.settings.SerializerSettings;
import dev.twinkafka.internal.cluster.settings.SpringSettings;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.kafka.autoconfigure.DefaultKafkaConsumerFactoryCustomizer;
import org.springframework.boot.kafka.autoconfigure.DefaultKafkaProducerFactoryCustomizer;
import org.springframework.boot.kafka.autoconfigure.KafkaConnectionDetails;
import org.springframework.boot.kafka.autoconfigure.KafkaProperties;
import org.springframework.boot.ssl.SslBundles;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.core.env.Environment;
import org.springframework.kafka.core.ConsumerFactory;
import org.springframework.kafka.core.MicrometerConsumerListener;
import org.springframework.kafka.core.MicrometerProducerListener;
import org.springframework.kafka.core.ProducerFactory;

/** Reads both clusters' settings, and builds the factories and the admin of either in the same way. */
public final class ClusterWiring implements AutoCloseable {

    /** Boot's customizers for client metrics. They cannot tag the cluster, so ours stand in for them. */
    private static final String PRODUCER_METRICS = "kafkaProducerMetrics";

    private static final String CONSUMER_METRICS = "kafkaConsumerMetrics";

    private final ConfigurableListableBeanFactory beans;

    private final SideBeans sides;

    private final ClientMeters clientMeters;

    private final KafkaCluster primary;

    private final KafkaCluster secondary;

    public ClusterWiring(KafkaProperties primaryProperties, ConfigurableApplicationContext context) {
        UnquotedTextCheck.run(context.getEnvironment());
        this.beans = context.getBeanFactory();
        this.sides = new SideBeans(beans);
        this.clientMeters = new ClientMeters(partitionMetricsLimit(context.getEnvironment()));
        this.primary = read(Side.PRIMARY, primaryProperties, context);
        this.secondary =
                read(Side.SECONDARY, SecondaryKafkaProperties.bind(context.getEnvironment(), context), context);
        ClusterPairCheck.run(primary.settings(), secondary.settings(), beans);
    }

    public KafkaCluster cluster(Side side) {
        return side == Side.PRIMARY ? primary : secondary;
    }

    KafkaProperties properties(Side side) {
        return cluster(side).settings().spring().properties();
    }

    SideBeans sides() {
        return sides;
    }

    public ClusterProducerFactory producerFactory(Side side) {
        ClusterSettings settings = cluster(side).settings();
        ClusterProducerFactory factory = new ClusterProducerFactory(settings, values(side, ClientRole.PRODUCER));
        String prefix = properties(side).getProducer().getTransactionIdPrefix();
        if (prefix != null) {
            factory.requireEnabled(settings.spring().prefix() + ".producer.transaction-id-prefix");
            factory.setTransactionIdPrefix(prefix);
        }
        if (properties(side).getTemplate().getTransactionIdPrefix() != null) {
            factory.requireEnabled(settings.spring().prefix() + ".template.transaction-id-prefix");
        }
        meterRegistry()
                .ifPresent(registry -> factory.addListener(
                        new MicrometerProducerListener<>(registry, ClientMeters.tags(settings.alias()))));
        sides.ordered(side, DefaultKafkaProducerFactoryCustomizer.class, PRODUCER_METRICS)
                .forEach(customizer -> customizer.customize(factory));
        return factory;
    }

    public ClusterConsumerFactory consumerFactory(Side side) {
        KafkaCluster cluster = cluster(side);
        ClusterConsumerFactory factory = new ClusterConsumerFactory(cluster, values(side, ClientRole.CONSUMER));
        meterRegistry()
                .ifPresent(registry -> factory.addListener(
                        new MicrometerConsumerListener<>(registry, ClientMeters.tags(cluster.alias()))));
        sides.ordered(side, DefaultKafkaConsumerFactoryCustomizer.class, CONSUMER_METRICS)
                .forEach(customizer -> customizer.customize(factory));
        return factory;
    }

    public ClusterAdmin admin(Side side) {
        return new ClusterAdmin(cluster(side), properties(side).getAdmin());
    }

    @Override
    public void close() {
        primary.close();
        secondary.close();
    }

    private Map<String, Object> values(Side side, ClientRole role) {
        Map<String, Object> values =
                new HashMap<>(cluster(side).settings().client(role).values());
        beans.getBeanProvider(SerializerSettings.class)
                .orderedStream()
                .forEach(extra -> extra.of(side, role).forEach(values::putIfAbsent));
        return values;
    }

    private Optional<MeterRegistry> meterRegistry() {
        return beans.containsBean(PRODUCER_METRICS)
                ? Optional.ofNullable(beans.getBeanProvider(MeterRegistry.class).getIfUnique())
                : Optional.empty();
    }

    private static int partitionMetricsLimit(Environment environment) {
        KeyChecks checks = new KeyChecks("twin-kafka");
        String key = "partition-metrics-limit";
        String value = requireNonNullElse(
                checks.text(
                        key,
                        Binder.get(environment)
                                .bind("twin-kafka." + key, String.class)
                                .orElse(null)),
                TwinKafkaProperties.PARTITION_METRICS_LIMIT);
        try {
            int limit = Integer.parseInt(value);
            checks.atLeast(key, limit, 0);
            return limit;
        } catch (NumberFormatException e) {
            throw checks.wrong(key, value, "it is not a whole number", "Set it to a number of partitions.");
        }
    }

    private KafkaCluster read(Side side, KafkaProperties properties, ConfigurableApplicationContext context) {
        // Boot's own details only repeat the properties, and would hide a client file's address behind their default.
        KafkaConnectionDetails connection = sides.<KafkaConnectionDetails>unique(side, KafkaConnectionDetails.class)
                .filter(details -> !details.getClass().getPackageName().equals(KafkaProperties.class.getPackageName()))
                .orElse(null);
        SpringSettings spring = new SpringSettings(
                side,
                properties,
                connection,
                beans.getBeanProvider(SslBundles.class).getIfAvailable(),
                context.getEnvironment());
        return new KafkaCluster(
                new ClusterSettings(side, spring, context.getEnvironment(), context), new FactoryBeans(side));
    }

    /** Looks the factories up on first use, since building them needs the cluster. */
    private final class FactoryBeans implements ClientFactories {

        private final Supplier<Optional<ProducerFactory<Object, Object>>> producers;

        private final Supplier<Optional<ConsumerFactory<Object, Object>>> consumers;

        private final Supplier<Optional<MeterRegistry>> registry = once(ClusterWiring.this::meterRegistry);

        FactoryBeans(Side side) {
            this.producers = once(() -> sides.unique(side, ProducerFactory.class));
            this.consumers = once(() -> sides.unique(side, ConsumerFactory.class));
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
