package dev.twinkafka.internal.autoconfigure.schema;

import dev.twinkafka.internal.actuate.RegistryHealthIndicator;
import dev.twinkafka.internal.autoconfigure.cluster.ClusterBeanDefinitions;
import dev.twinkafka.internal.autoconfigure.cluster.ClusterWiring;
import dev.twinkafka.internal.cluster.settings.ClientRole;
import dev.twinkafka.internal.cluster.settings.ClusterName;
import dev.twinkafka.internal.environment.ClusterNames;
import dev.twinkafka.internal.factories.KafkaCluster;
import dev.twinkafka.schema.SchemaRegistryClient;
import java.util.stream.Stream;
import org.springframework.beans.factory.support.BeanDefinitionRegistry;
import org.springframework.context.annotation.ImportBeanDefinitionRegistrar;
import org.springframework.core.env.Environment;
import org.springframework.core.io.ResourceLoader;
import org.springframework.core.type.AnnotationMetadata;

/** Each registry's health component, and the client of each but the primary's. */
public final class RegistryBeans {

    private RegistryBeans() {}

    static SchemaRegistryClient schemaRegistryClient(String cluster, ClusterRegistries registries) {
        return registries.get(new ClusterName(cluster)).client(ClientRole.PRODUCER);
    }

    static final class Health {

        private Health() {}

        static RegistryHealthIndicator indicator(String cluster, ClusterRegistries registries, ClusterWiring wiring) {
            ClusterName name = new ClusterName(cluster);
            return new RegistryHealthIndicator(
                    Stream.of(ClientRole.values())
                            .map(registries.get(name)::client)
                            .distinct()
                            .toList(),
                    wiring.cluster(name).settings().health(),
                    wiring.cluster(name)::standingBy,
                    () -> wiring.cluster(name)
                            .whyGone()
                            .filter(reason -> !isShared(wiring.cluster(name), registries, wiring)));
        }

        /** Under a switchover, a standby that has no registry uses the primary's. */
        private static boolean isShared(KafkaCluster owner, ClusterRegistries registries, ClusterWiring wiring) {
            return wiring.clusters().stream()
                    .filter(other -> !other.isGone() && !other.dormant())
                    .map(KafkaCluster::clusterName)
                    .anyMatch(other -> registries.hasRegistry(other)
                            ? !registries.registriesDiffer(owner.clusterName(), other)
                            : owner.clusterName().isPrimary() && owner.standingBy());
        }
    }

    /** Declares them. */
    public record Registrar(Environment environment, ResourceLoader loader) implements ImportBeanDefinitionRegistrar {

        @Override
        public void registerBeanDefinitions(AnnotationMetadata metadata, BeanDefinitionRegistry registry) {

            for (ClusterName cluster : ClusterNames.in(environment)) {
                if (OnRegistryCondition.hasUrl(cluster, environment, loader)) {
                    if (!cluster.isPrimary()) {
                        new ClusterBeanDefinitions(registry, environment, RegistryBeans.class)
                                .qualified(cluster, "schemaRegistryClient");
                    }
                    new ClusterBeanDefinitions(registry, environment, Health.class)
                            .health(cluster, "schema.registry", "indicator");
                }
            }
        }
    }
}
