package dev.twinkafka.autoconfigure;

import dev.twinkafka.internal.autoconfigure.cluster.ClusterBeanDefinitions;
import dev.twinkafka.internal.cluster.Cluster;
import dev.twinkafka.internal.cluster.Clusters;
import dev.twinkafka.internal.cluster.settings.ClusterName;
import dev.twinkafka.internal.environment.ClusterNames;
import dev.twinkafka.internal.factories.FollowingPublisher;
import dev.twinkafka.internal.publish.ClusterPublisher;
import dev.twinkafka.internal.schema.Schemas;
import dev.twinkafka.internal.switchover.Follower;
import dev.twinkafka.publish.KafkaPublisher;
import io.micrometer.observation.ObservationRegistry;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.support.BeanDefinitionRegistry;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import org.springframework.context.annotation.ImportBeanDefinitionRegistrar;
import org.springframework.context.annotation.Primary;
import org.springframework.core.env.Environment;
import org.springframework.core.type.AnnotationMetadata;
import org.springframework.util.function.SingletonSupplier;

/** A publisher for each cluster. */
@AutoConfiguration(after = SchemaRegistryAutoConfiguration.class)
@Import(KafkaPublisherAutoConfiguration.Registrar.class)
public final class KafkaPublisherAutoConfiguration {

    // Not named kafkaPublisher, which many applications have a class of their own for.
    @Bean
    @Primary
    @ConditionalOnMissingBean
    KafkaPublisher primaryKafkaPublisher(
            Clusters clusters,
            Schemas schemas,
            ObjectProvider<ObservationRegistry> observations,
            ObjectProvider<Follower> switchover) {
        Follower follower = switchover.getIfAvailable();
        return follower == null
                ? publisher(clusters.primary(), schemas, observations)
                : new FollowingPublisher(follower.clients(), cluster -> publisher(cluster, schemas, observations));
    }

    static KafkaPublisher kafkaPublisher(
            String cluster, Clusters clusters, Schemas schemas, ObjectProvider<ObservationRegistry> observations) {
        return publisher(clusters.get(new ClusterName(cluster)), schemas, observations);
    }

    private static ClusterPublisher publisher(
            Cluster cluster, Schemas schemas, ObjectProvider<ObservationRegistry> observations) {
        return new ClusterPublisher(
                cluster, schemas, SingletonSupplier.of(() -> observations.getIfUnique(() -> ObservationRegistry.NOOP)));
    }

    record Registrar(Environment environment) implements ImportBeanDefinitionRegistrar {

        @Override
        public void registerBeanDefinitions(AnnotationMetadata metadata, BeanDefinitionRegistry registry) {
            ClusterBeanDefinitions definitions =
                    new ClusterBeanDefinitions(registry, environment, KafkaPublisherAutoConfiguration.class);
            ClusterNames.in(environment).stream()
                    .skip(1)
                    .forEach(cluster -> definitions.qualified(cluster, "kafkaPublisher"));
        }
    }
}
