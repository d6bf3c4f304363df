package dev.twinkafka.autoconfigure;

import dev.twinkafka.cluster.KafkaCluster;
import dev.twinkafka.cluster.Side;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;

/** Once every bean exists and before any listener starts: says where the clusters are. */
final class ClusterStartup implements SmartInitializingSingleton {

    private static final Logger LOG = LoggerFactory.getLogger(ClusterStartup.class);

    private final ClusterWiring wiring;

    private final ConfigurableListableBeanFactory beans;

    ClusterStartup(ClusterWiring wiring, ConfigurableListableBeanFactory beans) {
        this.wiring = wiring;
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
        }
    }
}
