package dev.twinkafka.internal.autoconfigure.cluster;

import dev.twinkafka.internal.cluster.settings.ClusterName;
import dev.twinkafka.internal.environment.BootLine;
import dev.twinkafka.publish.KafkaPublisher;
import dev.twinkafka.schema.SchemaRegistryClient;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.beans.factory.support.AbstractBeanDefinition;
import org.springframework.beans.factory.support.BeanDefinitionRegistry;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Import;
import org.springframework.context.annotation.ImportBeanDefinitionRegistrar;
import org.springframework.core.type.AnnotationMetadata;
import org.springframework.kafka.config.ContainerCustomizer;
import org.springframework.kafka.config.KafkaListenerContainerFactory;
import org.springframework.kafka.core.ConsumerFactory;
import org.springframework.kafka.core.KafkaAdmin;
import org.springframework.kafka.core.KafkaOperations;
import org.springframework.kafka.core.ProducerFactory;
import org.springframework.kafka.listener.AfterRollbackProcessor;
import org.springframework.kafka.listener.BatchInterceptor;
import org.springframework.kafka.listener.CommonErrorHandler;
import org.springframework.kafka.listener.ConsumerAwareRebalanceListener;
import org.springframework.kafka.listener.RecordInterceptor;
import org.springframework.kafka.listener.adapter.RecordFilterStrategy;
import org.springframework.kafka.support.ProducerListener;
import org.springframework.kafka.support.converter.BatchMessageConverter;
import org.springframework.kafka.support.converter.RecordMessageConverter;
import org.springframework.kafka.support.micrometer.KafkaListenerObservationConvention;
import org.springframework.kafka.support.micrometer.KafkaTemplateObservationConvention;
import org.springframework.kafka.transaction.KafkaAwareTransactionManager;

/**
 * Hides the application's own beans for the other clusters from plain injection, before Boot's conditions run. Otherwise Boot would
 * take one for the primary's, back off, and hand it to every unqualified injection point.
 */
public final class QualifiedBeansRegistrar implements ImportBeanDefinitionRegistrar {

    private static final List<String> STANDARD_NAMES = List.of(
            "kafkaProducerFactory",
            "kafkaConsumerFactory",
            "kafkaTemplate",
            "kafkaAdmin",
            "kafkaListenerContainerFactory",
            "kafkaTransactionManager",
            "kafkaConnectionDetails",
            "kafkaPublisher",
            "schemaRegistryClient");

    private static final List<Class<?>> TYPES = List.of(
            ProducerFactory.class,
            ConsumerFactory.class,
            KafkaOperations.class,
            KafkaAdmin.class,
            KafkaPublisher.class,
            SchemaRegistryClient.class,
            KafkaListenerContainerFactory.class,
            KafkaAwareTransactionManager.class,
            BootLine.CURRENT.types().connectionDetails(),
            BootLine.CURRENT.types().producerCustomizer(),
            BootLine.CURRENT.types().consumerCustomizer(),
            CommonErrorHandler.class,
            AfterRollbackProcessor.class,
            ConsumerAwareRebalanceListener.class,
            ContainerCustomizer.class,
            RecordInterceptor.class,
            BatchInterceptor.class,
            RecordFilterStrategy.class,
            RecordMessageConverter.class,
            BatchMessageConverter.class,
            ProducerListener.class,
            KafkaTemplateObservationConvention.class,
            KafkaListenerObservationConvention.class);

    @Override
    public void registerBeanDefinitions(AnnotationMetadata metadata, BeanDefinitionRegistry registry) {
        if (!(registry instanceof ConfigurableListableBeanFactory beans)) {
            return;
        }
        ContainerConnections.assign(beans, registry);
        ClusterBeans clusterBeans = new ClusterBeans(beans);
        for (ClusterName cluster : clusterBeans.qualified()) {
            Set<String> names = new HashSet<>(standardNames(cluster));
            TYPES.forEach(type -> names.addAll(clusterBeans.names(cluster, type)));
            for (String name : names) {
                if (beans.containsBeanDefinition(name)
                        && beans.getBeanDefinition(name) instanceof AbstractBeanDefinition definition) {
                    ClusterBeanDefinitions.qualify(definition, cluster);
                }
            }
        }
        beans.clearMetadataCache();
    }

    /** Beans that are a cluster's by their name alone. */
    static List<String> standardNames(ClusterName cluster) {
        return STANDARD_NAMES.stream().map(cluster::beanName).toList();
    }

    /** Imported first, so that the registrar runs before the importing class's own conditions. */
    @Configuration(proxyBeanMethods = false)
    @Import(QualifiedBeansRegistrar.class)
    public static final class Early {}
}
