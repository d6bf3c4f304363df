package dev.twinkafka.internal.autoconfigure.cluster;

import dev.twinkafka.internal.cluster.settings.Addresses;
import dev.twinkafka.internal.cluster.settings.ClusterName;
import dev.twinkafka.internal.config.TokenEndpoints;
import dev.twinkafka.internal.environment.BootLine;
import dev.twinkafka.internal.environment.BootVersions;
import dev.twinkafka.internal.factories.ClusterAdmin;
import dev.twinkafka.internal.factories.KafkaCluster;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.NewTopic;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.kafka.config.AbstractKafkaListenerContainerFactory;
import org.springframework.kafka.config.ContainerCustomizer;
import org.springframework.kafka.core.DefaultKafkaConsumerFactory;
import org.springframework.kafka.core.DefaultKafkaProducerFactory;
import org.springframework.kafka.core.KafkaAdmin;
import org.springframework.kafka.core.KafkaTemplate;
import org.springframework.kafka.listener.AbstractMessageListenerContainer;
import org.springframework.util.function.SingletonSupplier;

/**
 * Keeps each bean on its own cluster, whoever declared it. Left alone, Spring Kafka has every admin create every topic,
 * and gives an observed template or container a copy of the primary's admin with the address swapped, which sends the
 * primary's password to another cluster's brokers.
 */
public final class ClusterIsolationPostProcessor implements BeanPostProcessor {

    private final ConfigurableListableBeanFactory beans;

    private final ClusterBeans clusterBeans;

    public ClusterIsolationPostProcessor(ConfigurableListableBeanFactory beans) {
        this.beans = beans;
        this.clusterBeans = new ClusterBeans(beans);
    }

    @Override
    public Object postProcessBeforeInitialization(Object bean, String name) {
        if (bean instanceof KafkaAdmin admin) {
            keepToOwnTopics(admin, clusterOf(name));
        } else if (bean instanceof KafkaTemplate<?, ?> template && template.getKafkaAdmin() == null) {
            observationAdmin(name, ClusterBeans.producersOf(template)).ifPresent(template::setKafkaAdmin);
        } else if (bean instanceof DefaultKafkaProducerFactory<?, ?> factory) {
            TokenEndpoints.allow(factory.getConfigurationProperties());
        } else if (bean instanceof DefaultKafkaConsumerFactory<?, ?> factory) {
            TokenEndpoints.allow(factory.getConfigurationProperties());
        }
        giveListenerAnAdmin(bean, name);
        return bean;
    }

    /** Boot's configurer hands the primary's template and collaborators to whatever factory it is given. */
    @Override
    public Object postProcessAfterInitialization(Object bean, String name) {
        if (bean.getClass() != BootLine.CURRENT.types().listenerConfigurer()) {
            return bean;
        }
        return BootLine.CURRENT.configurerThat((factory, consumers) -> {
            BootLine.CURRENT.configure(bean, factory, consumers);
            ClusterWiring wiring = beans.getBean(ClusterWiring.class);
            wiring.clusterOfFactory(consumers)
                    .filter(cluster -> !cluster.isPrimary())
                    .ifPresent(cluster -> new StandardBeans(cluster.label(), wiring).setCollaborators(factory));
        });
    }

    /** Takes a container or a container factory, and leaves any other bean alone. */
    void giveListenerAnAdmin(Object bean, String name) {
        if (bean instanceof AbstractKafkaListenerContainerFactory<?, ?, ?> factory
                && !SpringInternals.hasAdmin(factory)) {
            observationAdmin(name, factory.getConsumerFactory()).ifPresent(admin -> setAdmin(factory, admin));
        } else if (bean instanceof AbstractMessageListenerContainer<?, ?> container
                && container.getKafkaAdmin() == null) {
            observationAdmin(name, SpringInternals.consumerFactoryOf(container)).ifPresent(container::setKafkaAdmin);
        }
    }

    private static <K, V, C extends AbstractMessageListenerContainer<K, V>> void setAdmin(
            AbstractKafkaListenerContainerFactory<C, K, V> factory, KafkaAdmin admin) {
        if (!BootVersions.setAdmin(factory, admin)) {
            ContainerCustomizer<K, V, C> declared = SpringInternals.customizerOf(factory);
            factory.setContainerCustomizer(container -> {
                container.setKafkaAdmin(admin);
                if (declared != null) {
                    declared.configure(container);
                }
            });
        }
    }

    /** Inner beans have names that the bean factory does not know. */
    private ClusterName clusterOf(String name) {
        return beans.containsBeanDefinition(name) ? clusterBeans.clusterOf(name) : ClusterName.PRIMARY;
    }

    private void keepToOwnTopics(KafkaAdmin admin, ClusterName clusterName) {
        Predicate<NewTopic> declared = SpringInternals.topicFilterOf(admin);
        admin.setCreateOrModifyTopic(topic -> clusterOf(topic).equals(clusterName)
                && (declared == null || declared.test(topic))
                && (admin instanceof ClusterAdmin || !isRetired(admin)));
    }

    /** An admin that the application declared would wait for its cluster at start-up. */
    private boolean isRetired(KafkaAdmin admin) {
        ClusterWiring wiring = beans.getBean(ClusterWiring.class);
        if (Stream.of(beans.getBeanDefinitionNames()).noneMatch(beans::isCurrentlyInCreation)) {
            wiring.retirements().learnIfWanted();
        }
        return wiring.clusters().stream()
                .anyMatch(
                        cluster -> cluster.isGone() && cluster.isAt(Addresses.in(admin.getConfigurationProperties())));
    }

    /** By identity, since several clusters may declare equal topics. */
    private ClusterName clusterOf(NewTopic topic) {
        return clusterBeans.qualified().stream()
                .filter(cluster -> Stream.concat(
                                clusterBeans.created(cluster, NewTopic.class).stream(),
                                clusterBeans.created(cluster, KafkaAdmin.NewTopics.class).stream()
                                        .flatMap(SpringInternals::topicsIn))
                        .anyMatch(each -> each == topic))
                .findFirst()
                .orElse(ClusterName.PRIMARY);
    }

    private Optional<KafkaAdmin> observationAdmin(String name, @Nullable Object clientFactory) {
        ClusterWiring wiring = beans.getBean(ClusterWiring.class);
        return Optional.of(clusterOf(name))
                .filter(own -> !own.isPrimary())
                .or(() -> wiring.clusterOfFactory(clientFactory))
                .map(found -> new ObservationAdmin(
                        wiring.cluster(found), () -> clusterBeans.unique(found, KafkaAdmin.class)));
    }

    /** Observation asks an admin only for the cluster id. This one answers at once, even if the cluster is down. */
    private static final class ObservationAdmin extends KafkaAdmin {

        private final KafkaCluster cluster;

        private final Supplier<Optional<KafkaAdmin>> declared;

        ObservationAdmin(KafkaCluster cluster, Supplier<Optional<KafkaAdmin>> declared) {
            super(cluster.configuration().admin(cluster.configuration().spring().properties()));
            this.cluster = cluster;
            this.declared = SingletonSupplier.of(declared);
        }

        @Override
        public @Nullable String clusterId() {
            KafkaAdmin admin = declared.get().orElse(null);
            return admin instanceof ClusterAdmin plain && plain.follows()
                    ? plain.clusterId()
                    : Optional.ofNullable(admin)
                            .map(KafkaAdmin::getClusterId)
                            .or(cluster::clusterId)
                            .orElse(null);
        }
    }
}
