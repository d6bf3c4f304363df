package dev.twinkafka.autoconfigure;

import dev.twinkafka.cluster.Addresses;
import dev.twinkafka.cluster.ClientRole;
import dev.twinkafka.cluster.KafkaCluster;
import dev.twinkafka.cluster.Side;
import dev.twinkafka.cluster.TokenEndpoints;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.NewTopic;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.DirectFieldAccessor;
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
final class ClusterIsolationPostProcessor implements BeanPostProcessor {

    private static final String ADMIN_FIELD = "kafkaAdmin";

    private final ConfigurableListableBeanFactory beans;

    private final SideBeans sides;

    ClusterIsolationPostProcessor(ConfigurableListableBeanFactory beans) {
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
                && new DirectFieldAccessor(factory).getPropertyValue(ADMIN_FIELD) == null) {
            observationAdmin(name, factory.getConsumerFactory()).ifPresent(factory::setKafkaAdmin);
        } else if (bean instanceof AbstractMessageListenerContainer<?, ?> container
                && container.getKafkaAdmin() == null) {
            observationAdmin(name, new DirectFieldAccessor(container).getPropertyValue("consumerFactory"))
                    .ifPresent(container::setKafkaAdmin);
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

    @SuppressWarnings("unchecked")
    private void keepToOwnTopics(KafkaAdmin admin, Side side) {
        Predicate<NewTopic> declared =
                (Predicate<NewTopic>) new DirectFieldAccessor(admin).getPropertyValue("createOrModifyTopic");
        admin.setCreateOrModifyTopic(topic -> sideOf(topic) == side && (declared == null || declared.test(topic)));
    }

    /** By identity, since both clusters may declare equal topics. */
    private Side sideOf(NewTopic topic) {
        Stream<NewTopic> secondary = Stream.concat(
                sides.created(Side.SECONDARY, NewTopic.class).stream(),
                sides.created(Side.SECONDARY, KafkaAdmin.NewTopics.class).stream()
                        .flatMap(ClusterIsolationPostProcessor::topicsIn));
        return secondary.anyMatch(each -> each == topic) ? Side.SECONDARY : Side.PRIMARY;
    }

    private static Stream<NewTopic> topicsIn(KafkaAdmin.NewTopics group) {
        return new DirectFieldAccessor(group).getPropertyValue("newTopics") instanceof Collection<?> topics
                ? topics.stream().map(NewTopic.class::cast)
                : Stream.empty();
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
