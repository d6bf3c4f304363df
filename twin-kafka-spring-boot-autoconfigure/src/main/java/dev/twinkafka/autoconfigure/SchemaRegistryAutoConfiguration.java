package dev.twinkafka.autoconfigure;

import dev.twinkafka.internal.autoconfigure.cluster.ClusterWiring;
import dev.twinkafka.internal.autoconfigure.schema.ClusterRegistries;
import dev.twinkafka.internal.autoconfigure.schema.ConfluentClientRegistrar;
import dev.twinkafka.internal.autoconfigure.schema.OnRegistryCondition;
import dev.twinkafka.internal.autoconfigure.schema.RegistryBeans;
import dev.twinkafka.internal.cluster.settings.ClientRole;
import dev.twinkafka.internal.cluster.settings.ClusterName;
import dev.twinkafka.internal.environment.BootLine;
import dev.twinkafka.internal.schema.codec.JsonValues;
import dev.twinkafka.schema.SchemaRegistryClient;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Conditional;
import org.springframework.context.annotation.Import;
import org.springframework.context.annotation.Primary;
import org.springframework.util.function.SingletonSupplier;
import tools.jackson.databind.json.JsonMapper;

/** A schema registry client for each cluster that has a registry. */
@AutoConfiguration(after = ClustersAutoConfiguration.class)
@Import({RegistryBeans.Registrar.class, ConfluentClientRegistrar.class})
public final class SchemaRegistryAutoConfiguration {

    @Bean
    ClusterRegistries twinKafkaSchemas(
            ClusterWiring clusters, ApplicationContext context, ObjectProvider<JsonMapper> mappers) {
        return new ClusterRegistries(
                clusters,
                context,
                new JsonValues(
                        SingletonSupplier.of(() -> mappers.getIfUnique(() -> BootLine.CURRENT.jsonMapper(context)))));
    }

    @Bean
    @Primary
    @Conditional(OnRegistryCondition.class)
    @ConditionalOnMissingBean
    SchemaRegistryClient primarySchemaRegistryClient(ClusterRegistries registries) {
        return registries.get(ClusterName.PRIMARY).client(ClientRole.PRODUCER);
    }
}
