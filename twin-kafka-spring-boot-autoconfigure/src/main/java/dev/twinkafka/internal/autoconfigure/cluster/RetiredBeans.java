package dev.twinkafka.internal.autoconfigure.cluster;

import dev.twinkafka.internal.cluster.settings.Addresses;
import dev.twinkafka.internal.factories.ClusterAdmin;
import dev.twinkafka.internal.factories.ClusterConsumerFactory;
import dev.twinkafka.internal.factories.ClusterProducerFactory;
import dev.twinkafka.internal.factories.FollowingConsumerFactory;
import dev.twinkafka.internal.factories.FollowingProducerFactory;
import dev.twinkafka.internal.factories.KafkaCluster;
import dev.twinkafka.internal.factories.RetiredReporter;
import dev.twinkafka.internal.publish.ClusterPublisher;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.kafka.config.KafkaListenerEndpointRegistry;
import org.springframework.kafka.core.ConsumerFactory;
import org.springframework.kafka.core.DefaultKafkaConsumerFactory;
import org.springframework.kafka.core.DefaultKafkaProducerFactory;
import org.springframework.kafka.core.KafkaAdmin;
import org.springframework.kafka.core.KafkaTemplate;
import org.springframework.kafka.core.ProducerFactory;
import org.springframework.kafka.listener.AbstractMessageListenerContainer;
import org.springframework.kafka.listener.MessageListenerContainer;

/** Cuts the application's own clients off from a cluster that is retired, and starts its listeners again after an undo. */
final class RetiredBeans {

    private static final Logger LOG = LoggerFactory.getLogger(RetiredBeans.class);

    private final ListableBeanFactory beans;
    private final ClusterWiring wiring;

    /** The clusters that are cut off, each with the listeners that would otherwise run. */
    private final Map<KafkaCluster, List<MessageListenerContainer>> stopped = new HashMap<>();

    private boolean listenersStarted;

    RetiredBeans(ListableBeanFactory beans, ClusterWiring wiring) {
        this.beans = beans;
        this.wiring = wiring;
    }

    /** Once every listener has its container, and before any starts. */
    void start() {
        wiring.retirements().learnIfWanted();
        wiring.retirements().onChange(this::update);
        update();
    }

    private synchronized void update() {
        for (KafkaCluster cluster : wiring.clusters()) {
            if (cluster.isGone() && !stopped.containsKey(cluster)) {
                stopped.put(cluster, cutOff(cluster));
            } else if (!cluster.isGone() && stopped.containsKey(cluster)) {
                stopped.remove(cluster).forEach(MessageListenerContainer::start);
            }
        }
    }

    synchronized void listenersStarted() {
        listenersStarted = true;
    }

    private List<MessageListenerContainer> cutOff(KafkaCluster cluster) {
        List<MessageListenerContainer> listeners = containers(beans)
                .filter(container -> staysWith(cluster, factoryOf(container)))
                .filter(container -> container.isRunning() || (!listenersStarted && container.isAutoStartup()))
                .toList();
        for (MessageListenerContainer container : listeners) {
            container.setAutoStartup(container.isAutoStartup() && listenersStarted);
            container.stop(() -> {});
        }
        if (!listeners.isEmpty()) {
            LOG.warn(
                    "The {} cluster is retired, so these listeners are stopped: {}",
                    cluster.clusterName(),
                    listeners.stream()
                            .map(MessageListenerContainer::getListenerId)
                            .toList());
        }
        Stream.<Stream<?>>of(
                        created(ProducerFactory.class),
                        created(ConsumerFactory.class),
                        created(KafkaTemplate.class).map(ClusterBeans::producersOf),
                        containers(beans).map(RetiredBeans::factoryOf))
                .flatMap(factories -> factories)
                .distinct()
                .filter(factory -> staysWith(cluster, factory))
                .forEach(factory -> refuse(factory, cluster));
        created(KafkaAdmin.class)
                .filter(admin -> !(admin instanceof ClusterAdmin)
                        && cluster.isAt(Addresses.in(admin.getConfigurationProperties())))
                .map(SpringInternals::settingsOf)
                .forEach(settings -> settings.putAll(RetiredReporter.overrides(settings, cluster)));
        created(ClusterPublisher.class).forEach(ClusterPublisher::releaseIfGone);
        return listeners;
    }

    /** Our own factories ask the cluster themselves. */
    private static void refuse(@Nullable Object factory, KafkaCluster cluster) {
        if (factory instanceof DefaultKafkaProducerFactory<?, ?> producers) {
            if (!(factory instanceof ClusterProducerFactory)) {
                producers.updateConfigs(RetiredReporter.overrides(producers.getConfigurationProperties(), cluster));
            }
            producers.reset();
        } else if (factory instanceof DefaultKafkaConsumerFactory<?, ?> consumers
                && !(factory instanceof ClusterConsumerFactory)) {
            consumers.updateConfigs(RetiredReporter.overrides(consumers.getConfigurationProperties(), cluster));
        }
    }

    private boolean staysWith(KafkaCluster cluster, @Nullable Object factory) {
        return !(factory instanceof FollowingProducerFactory || factory instanceof FollowingConsumerFactory)
                && cluster.isAt(ClusterBeans.addressOf(factory))
                && wiring.clusters().stream()
                        .noneMatch(other -> !other.isGone() && other.isAt(ClusterBeans.addressOf(factory)));
    }

    private static @Nullable Object factoryOf(MessageListenerContainer container) {
        return container instanceof AbstractMessageListenerContainer<?, ?> known
                ? SpringInternals.consumerFactoryOf(known)
                : null;
    }

    private <T> Stream<T> created(Class<T> type) {
        return wiring.names().stream().flatMap(cluster -> wiring.clusterBeans().created(cluster, type).stream());
    }

    static Stream<MessageListenerContainer> containers(ListableBeanFactory beans) {
        return Stream.concat(
                beans.getBeansOfType(KafkaListenerEndpointRegistry.class, false, false).values().stream()
                        .flatMap(registry -> registry.getListenerContainers().stream()),
                beans.getBeansOfType(MessageListenerContainer.class, false, false).values().stream());
    }
}
