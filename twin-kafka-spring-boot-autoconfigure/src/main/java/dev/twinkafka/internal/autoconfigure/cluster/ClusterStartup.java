package dev.twinkafka.internal.autoconfigure.cluster;

import dev.twinkafka.cluster.Side;
import dev.twinkafka.internal.cluster.ClusterConsumerFactory;
import dev.twinkafka.internal.cluster.KafkaCluster;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.kafka.config.AbstractKafkaListenerContainerFactory;
import org.springframework.kafka.core.DefaultKafkaConsumerFactory;
import org.springframework.kafka.core.KafkaOperations;
import org.springframework.kafka.listener.CommonErrorHandler;
import org.springframework.kafka.transaction.KafkaAwareTransactionManager;

/** Once every bean exists and before any listener starts: says where the clusters are, and checks them as a pair. */
public final class ClusterStartup implements SmartInitializingSingleton {

    private static final Logger LOG = LoggerFactory.getLogger(ClusterStartup.class);

    private final ClusterWiring wiring;

    private final SideBeans sides;

    private final ConfigurableListableBeanFactory beans;

    public ClusterStartup(ClusterWiring wiring, ConfigurableListableBeanFactory beans) {
        this.wiring = wiring;
        this.sides = wiring.sides();
        this.beans = beans;
    }

    @Override
    public void afterSingletonsInstantiated() {
        for (Side side : Side.values()) {
            KafkaCluster cluster = wiring.cluster(side);
            LOG.info(
                    "The {} cluster{} is at {}, from {}",
                    side.label(),
                    cluster.alias().equals(side.label()) ? "" : " '" + cluster.alias() + "'",
                    cluster.bootstrapServers(),
                    cluster.addressOrigin());
            decideGroupProtocolOfDeclaredFactories(cluster);
        }
        warnOfUnconfiguredSecondary();
        warnOfPrimaryCollaborators();
    }

    /** An application that has only just added the starter would otherwise turn unhealthy with no word of why. */
    private void warnOfUnconfiguredSecondary() {
        KafkaCluster secondary = wiring.cluster(Side.SECONDARY);
        if (secondary.settings().health().required()
                && secondary.hasBuiltInAddress()
                && !wiring.cluster(Side.PRIMARY).hasBuiltInAddress()) {
            LOG.warn(
                    "The secondary cluster has no address, so health turns DOWN unless a broker answers at {}. Set secondary.kafka.bootstrap-servers, or secondary.kafka.health.required=false until there is a second cluster",
                    secondary.bootstrapServers());
        }
    }

    /** Only our own factory can decide for each consumer, so the application's are told now. */
    private void decideGroupProtocolOfDeclaredFactories(KafkaCluster cluster) {
        for (DefaultKafkaConsumerFactory<?, ?> factory :
                sides.created(cluster.side(), DefaultKafkaConsumerFactory.class)) {
            if (!(factory instanceof ClusterConsumerFactory)) {
                KafkaCluster target =
                        wiring.cluster(sides.sideOfFactory(factory).orElse(cluster.side()));
                Map<String, Object> before = factory.getConfigurationProperties();
                Map<String, Object> after = target.resolveGroupProtocol(before);
                if (!after.equals(before)) {
                    before.keySet().stream()
                            .filter(key -> !after.containsKey(key))
                            .forEach(factory::removeConfig);
                    factory.updateConfigs(after);
                }
            }
        }
    }

    /** Boot's configurer hands the primary's collaborators to whatever factory it is given. That may also be meant. */
    private void warnOfPrimaryCollaborators() {
        List<Object> primary = Stream.of(
                        KafkaOperations.class, CommonErrorHandler.class, KafkaAwareTransactionManager.class)
                .flatMap(type -> sides.created(Side.PRIMARY, type).stream().map(Object.class::cast))
                .toList();
        beans.getBeansOfType(AbstractKafkaListenerContainerFactory.class, false, false)
                .forEach((name, factory) -> {
                    List<String> shared = SpringInternals.collaboratorsAmong(factory, primary);
                    if (!shared.isEmpty()
                            && sides.sideOfFactory(factory.getConsumerFactory()).equals(Optional.of(Side.SECONDARY))) {
                        LOG.warn(
                                "'{}' reads the secondary cluster, but uses the primary's {}; replies, dead letters or offsets may go to the primary",
                                name,
                                String.join(", ", shared));
                    }
                });
    }
}
