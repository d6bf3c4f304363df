package dev.twinkafka.internal.autoconfigure.cluster;

import dev.twinkafka.cluster.Side;
import dev.twinkafka.internal.cluster.KafkaCluster;
import dev.twinkafka.internal.cluster.settings.Addresses;
import dev.twinkafka.internal.cluster.settings.ClientRole;
import dev.twinkafka.internal.config.TokenEndpoints;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.NewTopic;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.kafka.config.AbstractKafkaListenerContainerFactory;
import org.springframework.kafka.core.DefaultKafkaConsumerFactory;
import org.springframework.kafka.core.DefaultKafkaProducerFactory;
import org.springframework.kafka.core.KafkaAdmin;
import org.springframework.kafka.core.KafkaTemplate;
import org.springframework.kafka.listener.AbstractMessageListenerContainer;
import org.springframework.util.function.SingletonSupplier;

/**
 * Keeps each bean on its own cluster, whoever declared it. Left alone, Spring Kafka has every admin create every topic,
 * and gives an observed template or container a copy of the primary's admin with the address swapped, which sends the
 * primary's password to the secondary's brokers.
 */
public final class ClusterIsolationPostProcessor implements BeanPostProcessor {

    private final ConfigurableListableBeanFactory beans;

    private final SideBeans sides;

    public ClusterIsolationPostProcessor(ConfigurableListableBeanFactory beans) {
        this.beans = beans;
        this.sides = new SideBeans(beans);
    }

    @Override
    public Object postProcessBeforeInitialization(Object bean, String name) {
        if (bean instanceof KafkaAdmin admin) {
            keepToOwnTopics(admin, sideOf(name));
        } else if (bean instanceof KafkaTemplate<?, ?> template && template.getKafkaAdmin() == null) {
            observationAdmin(name, template.getProducerFactory()).ifPresent(template::setKafkaAdmin);
        } else if (bean instanceof AbstractKafkaListenerContainerFactory<?, ?, ?> factory
                && !SpringInternals.hasAdmin(factory)) {
            observationAdmin(name, factory.getConsumerFactory()).ifPresent(factory::setKafkaAdmin);
        } else if (bean instanceof AbstractMessageListenerContainer<?, ?> container
                && container.getKafkaAdmin() == null) {
            observationAdmin(name, SpringInternals.consumerFactoryOf(container)).ifPresent(container::setKafkaAdmin);
        } else if (bean instanceof DefaultKafkaProducerFactory<?, ?> factory) {
            TokenEndpoints.allow(factory.getConfigurationProperties());
        } else if (bean instanceof DefaultKafkaConsumerFactory<?, ?> factory) {
            TokenEndpoints.allow(factory.getConfigurationProperties());
        }
        return bean;
    }

    /** Inner beans have names that the bean factory does not know. */
    private Side sideOf(String name) {
        return beans.containsBeanDefinition(name) ? sides.sideOf(name) : Side.PRIMARY;
    }

    private void keepToOwnTopics(KafkaAdmin admin, Side side) {
        Predicate<NewTopic> declared = SpringInternals.topicFilterOf(admin);
        admin.setCreateOrModifyTopic(topic -> sideOf(topic) == side && (declared == null || declared.test(topic)));
    }

    /** By identity, since both clusters may declare equal topics. */
    private Side sideOf(NewTopic topic) {
        Stream<NewTopic> secondary = Stream.concat(
                sides.created(Side.SECONDARY, NewTopic.class).stream(),
                sides.created(Side.SECONDARY, KafkaAdmin.NewTopics.class).stream()
                        .flatMap(SpringInternals::topicsIn));
        return secondary.anyMatch(each -> each == topic) ? Side.SECONDARY : Side.PRIMARY;
    }

    private Optional<KafkaAdmin> observationAdmin(String name, @Nullable Object clientFactory) {
        ClusterWiring wiring = beans.getBean(ClusterWiring.class);
        List<String> address = SideBeans.addressOf(clientFactory);
        boolean secondaryAddress = Stream.of(ClientRole.values())
                .anyMatch(role -> address.equals(Addresses.in(
                        wiring.cluster(Side.SECONDARY).settings().client(role).values())));
        Optional<Side> side = sides.sideOfFactory(clientFactory);
        if (sideOf(name) == Side.SECONDARY || side.isEmpty() && secondaryAddress) {
            side = Optional.of(Side.SECONDARY);
        }
        return side.map(
                found -> new ObservationAdmin(wiring.cluster(found), () -> sides.unique(found, KafkaAdmin.class)));
    }

    /** Observation asks an admin only for the cluster id. This one answers at once, even if the cluster is down. */
    private static final class ObservationAdmin extends KafkaAdmin {

        private final KafkaCluster cluster;

        private final Supplier<Optional<KafkaAdmin>> declared;

        ObservationAdmin(KafkaCluster cluster, Supplier<Optional<KafkaAdmin>> declared) {
            super(cluster.settings()
                    .admin(cluster.settings().spring().properties().getAdmin()));
            this.cluster = cluster;
            this.declared = SingletonSupplier.of(declared);
        }

        @Override
        public @Nullable String clusterId() {
            return declared.get()
                    .map(KafkaAdmin::getClusterId)
                    .or(cluster::clusterId)
                    .orElse(null);
        }
    }
}
