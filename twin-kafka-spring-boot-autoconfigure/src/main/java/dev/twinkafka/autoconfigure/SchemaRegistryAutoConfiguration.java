package dev.twinkafka.autoconfigure;

import dev.twinkafka.cluster.Side;
import dev.twinkafka.internal.autoconfigure.cluster.ClusterWiring;
import dev.twinkafka.internal.autoconfigure.cluster.SideBeans;
import dev.twinkafka.internal.autoconfigure.schema.ClusterRegistries;
import dev.twinkafka.internal.autoconfigure.schema.ConditionalOnRegistry;
import dev.twinkafka.internal.autoconfigure.schema.ConfluentClientRegistrar;
import dev.twinkafka.internal.autoconfigure.schema.RegistryHealthConfiguration;
import dev.twinkafka.internal.cluster.settings.ClientRole;
import dev.twinkafka.internal.schema.codec.JsonValues;
import dev.twinkafka.schema.SchemaRegistryClient;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.annotation.Qualifier;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Fallback;
import org.springframework.context.annotation.Import;
import org.springframework.context.annotation.Primary;
import org.springframework.util.function.SingletonSupplier;
import tools.jackson.databind.json.JsonMapper;

/** A schema registry client for each cluster that has a registry. */
@AutoConfiguration(after = ClustersAutoConfiguration.class)
@Import({RegistryHealthConfiguration.class, ConfluentClientRegistrar.class})
public final class SchemaRegistryAutoConfiguration {

    @Bean
    ClusterRegistries twinKafkaSchemas(
            ClusterWiring clusters, ApplicationContext context, ObjectProvider<JsonMapper> mappers) {
        return new ClusterRegistries(
                clusters, context, new JsonValues(SingletonSupplier.of(() -> mappers.getIfUnique(JsonMapper::shared))));
    }

    @Bean
    @Primary
    @ConditionalOnRegistry(Side.PRIMARY)
    @ConditionalOnMissingBean
    SchemaRegistryClient primarySchemaRegistryClient(ClusterRegistries registries) {
        return registries.get(Side.PRIMARY).client(ClientRole.PRODUCER);
    }

    @Bean(defaultCandidate = false)
    @Fallback
    @Qualifier(SideBeans.QUALIFIER)
    @ConditionalOnRegistry(Side.SECONDARY)
    @ConditionalOnMissingBean(name = "secondarySchemaRegistryClient")
    SchemaRegistryClient secondarySchemaRegistryClient(ClusterRegistries registries) {
        return registries.get(Side.SECONDARY).client(ClientRole.PRODUCER);
    }
}
