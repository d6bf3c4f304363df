package dev.twinkafka.internal.autoconfigure.schema;

import dev.twinkafka.cluster.Side;
import dev.twinkafka.internal.actuate.RegistryHealthIndicator;
import dev.twinkafka.internal.autoconfigure.cluster.ClusterWiring;
import dev.twinkafka.internal.cluster.KafkaCluster;
import dev.twinkafka.internal.cluster.settings.ClientRole;
import java.util.stream.Stream;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.health.autoconfigure.contributor.ConditionalOnEnabledHealthIndicator;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/** The health components {@code schema.registry} and {@code secondary.schema.registry}, which take their names from their beans. */
@Configuration(proxyBeanMethods = false)
@ConditionalOnClass({HealthIndicator.class, ConditionalOnEnabledHealthIndicator.class})
public final class RegistryHealthConfiguration {

    @Bean("schema.registryHealthIndicator")
    @ConditionalOnRegistry(Side.PRIMARY)
    @ConditionalOnEnabledHealthIndicator("schema.registry")
    RegistryHealthIndicator primaryRegistryHealthIndicator(ClusterRegistries registries, ClusterWiring wiring) {
        return indicator(registries, wiring.cluster(Side.PRIMARY));
    }

    @Bean("secondary.schema.registryHealthIndicator")
    @ConditionalOnRegistry(Side.SECONDARY)
    @ConditionalOnEnabledHealthIndicator("secondary.schema.registry")
    RegistryHealthIndicator secondaryRegistryHealthIndicator(ClusterRegistries registries, ClusterWiring wiring) {
        return indicator(registries, wiring.cluster(Side.SECONDARY));
    }

    private static RegistryHealthIndicator indicator(ClusterRegistries registries, KafkaCluster cluster) {
        ClusterRegistry registry = registries.get(cluster.side());
        return new RegistryHealthIndicator(
                Stream.of(ClientRole.values()).map(registry::client).distinct().toList(),
                cluster.settings().health());
    }
}
