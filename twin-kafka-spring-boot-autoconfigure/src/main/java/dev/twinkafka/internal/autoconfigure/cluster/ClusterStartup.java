package dev.twinkafka.internal.autoconfigure.cluster;

import dev.twinkafka.internal.cluster.settings.ClusterName;
import dev.twinkafka.internal.cluster.settings.GroupProtocol;
import dev.twinkafka.internal.factories.ClusterConsumerFactory;
import dev.twinkafka.internal.factories.FollowingConsumerFactory;
import dev.twinkafka.internal.factories.KafkaCluster;
import java.util.Map;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.kafka.core.DefaultKafkaConsumerFactory;

/** Once every bean exists and before any listener starts: says where the clusters are, and checks their beans. */
public final class ClusterStartup implements SmartInitializingSingleton {

    private static final Logger LOG = LoggerFactory.getLogger(ClusterStartup.class);

    private final ClusterWiring wiring;

    private final ClusterBeans clusterBeans;

    public ClusterStartup(ClusterWiring wiring) {
        this.wiring = wiring;
        this.clusterBeans = wiring.clusterBeans();
    }

    @Override
    public void afterSingletonsInstantiated() {
        for (KafkaCluster cluster : wiring.clusters()) {
            ClusterName clusterName = cluster.clusterName();
            LOG.info(
                    "The {} cluster{} is at {}, from {}{}",
                    clusterName.label(),
                    cluster.alias().equals(clusterName.label()) ? "" : " '" + cluster.alias() + "'",
                    cluster.bootstrapServers(),
                    cluster.addressOrigin(),
                    cluster.dormant() ? ". Nothing connects to it until it is configured or used" : "");
            decideGroupProtocolOfDeclaredFactories(cluster);
        }
        wiring.mixedClusters().run();
    }

    /** Only our own factory can decide for each consumer, so the application's are told now. */
    private void decideGroupProtocolOfDeclaredFactories(KafkaCluster cluster) {
        for (DefaultKafkaConsumerFactory<?, ?> factory :
                clusterBeans.created(cluster.clusterName(), DefaultKafkaConsumerFactory.class)) {
            if (!(factory instanceof ClusterConsumerFactory || factory instanceof FollowingConsumerFactory)) {
                KafkaCluster target =
                        wiring.cluster(clusterBeans.clusterOfFactory(factory).orElse(cluster.clusterName()));
                Map<String, Object> before = factory.getConfigurationProperties();
                if (GroupProtocol.isUndecided(before)) {
                    wiring.retirements().learnIfWanted();
                }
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
}
