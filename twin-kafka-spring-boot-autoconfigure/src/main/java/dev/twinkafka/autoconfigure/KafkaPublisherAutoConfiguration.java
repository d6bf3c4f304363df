package dev.twinkafka.autoconfigure;

import dev.twinkafka.internal.autoconfigure.cluster.SideBeans;
import dev.twinkafka.internal.cluster.Cluster;
import dev.twinkafka.internal.cluster.Clusters;
import dev.twinkafka.internal.publish.ClusterPublisher;
import dev.twinkafka.internal.schema.Schemas;
import dev.twinkafka.publish.KafkaPublisher;
import io.micrometer.observation.ObservationRegistry;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.annotation.Qualifier;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Fallback;
import org.springframework.context.annotation.Primary;
import org.springframework.util.function.SingletonSupplier;

/** A publisher for each cluster. */
@AutoConfiguration(after = SchemaRegistryAutoConfiguration.class)
public final class KafkaPublisherAutoConfiguration {

    // Not named kafkaPublisher, which many applications have a class of their own for.
    @Bean
    @Primary
    @ConditionalOnMissingBean
    KafkaPublisher primaryKafkaPublisher(
            Clusters clusters, Schemas schemas, ObjectProvider<ObservationRegistry> observations) {
        return publisher(clusters.primary(), schemas, observations);
    }

    @Bean(defaultCandidate = false)
    @Fallback
    @Qualifier(SideBeans.QUALIFIER)
    @ConditionalOnMissingBean(name = "secondaryKafkaPublisher")
    KafkaPublisher secondaryKafkaPublisher(
            Clusters clusters, Schemas schemas, ObjectProvider<ObservationRegistry> observations) {
        return publisher(clusters.secondary(), schemas, observations);
    }

    private static KafkaPublisher publisher(
            Cluster cluster, Schemas schemas, ObjectProvider<ObservationRegistry> observations) {
        return new ClusterPublisher(
                cluster, schemas, SingletonSupplier.of(() -> observations.getIfUnique(() -> ObservationRegistry.NOOP)));
    }
}
