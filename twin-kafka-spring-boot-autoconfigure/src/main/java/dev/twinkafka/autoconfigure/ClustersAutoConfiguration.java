package dev.twinkafka.autoconfigure;

import dev.twinkafka.internal.autoconfigure.cluster.BeforeListenersStart;
import dev.twinkafka.internal.autoconfigure.cluster.ClientLogFilter;
import dev.twinkafka.internal.autoconfigure.cluster.ClusterAwareRetryTopics;
import dev.twinkafka.internal.autoconfigure.cluster.ClusterHealthBeans;
import dev.twinkafka.internal.autoconfigure.cluster.ClusterIsolationPostProcessor;
import dev.twinkafka.internal.autoconfigure.cluster.ClusterStartup;
import dev.twinkafka.internal.autoconfigure.cluster.ClusterWiring;
import dev.twinkafka.internal.autoconfigure.cluster.MissingQualifierCheck;
import dev.twinkafka.internal.autoconfigure.cluster.OnDefaultRetryComponentsCondition;
import dev.twinkafka.internal.autoconfigure.cluster.PrimaryBeansPostProcessor;
import dev.twinkafka.internal.autoconfigure.cluster.QualifiedBeansRegistrar;
import dev.twinkafka.internal.autoconfigure.cluster.StandardBeans;
import dev.twinkafka.internal.cluster.Clusters;
import dev.twinkafka.internal.cluster.settings.ClusterName;
import dev.twinkafka.internal.environment.BootLine;
import dev.twinkafka.internal.factories.KafkaCluster;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Conditional;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Import;
import org.springframework.context.annotation.ImportSelector;
import org.springframework.context.annotation.Lazy;
import org.springframework.core.type.AnnotationMetadata;
import org.springframework.kafka.core.ConsumerFactory;
import org.springframework.kafka.core.DefaultKafkaConsumerFactory;
import org.springframework.kafka.core.DefaultKafkaProducerFactory;
import org.springframework.kafka.core.KafkaAdmin;
import org.springframework.kafka.core.ProducerFactory;
import org.springframework.kafka.retrytopic.RetryTopicComponentFactory;

/**
 * The clusters. The primary's factories and admin take the place and the names of Boot's, so that client files and
 * the {@code enabled} keys reach them; Boot builds the rest of the primary's beans on top.
 */
@AutoConfiguration(
        beforeName = {
            "org.springframework.boot.kafka.autoconfigure.KafkaAutoConfiguration",
            "org.springframework.boot.autoconfigure.kafka.KafkaAutoConfiguration"
        })
@Import({
    ClustersAutoConfiguration.BootBeans.class,
    QualifiedBeansRegistrar.Early.class,
    StandardBeans.Registrar.class,
    ClusterHealthBeans.class
})
public final class ClustersAutoConfiguration {

    @Bean
    static PrimaryBeansPostProcessor twinKafkaPrimaryBeansPostProcessor() {
        return new PrimaryBeansPostProcessor();
    }

    @Bean
    static ClusterIsolationPostProcessor twinKafkaClusterIsolationPostProcessor(ConfigurableListableBeanFactory beans) {
        return new ClusterIsolationPostProcessor(beans);
    }

    @Bean
    static MissingQualifierCheck twinKafkaMissingQualifierCheck() {
        return new MissingQualifierCheck();
    }

    @Bean
    BeforeListenersStart twinKafkaBeforeListenersStart(
            ConfigurableListableBeanFactory beans, ClusterIsolationPostProcessor isolation) {
        return new BeforeListenersStart(beans, isolation);
    }

    @Bean
    @ConditionalOnMissingBean
    @Conditional(OnDefaultRetryComponentsCondition.class)
    RetryTopicComponentFactory twinKafkaRetryTopicComponentFactory(ConfigurableListableBeanFactory beans) {
        return new ClusterAwareRetryTopics(beans);
    }

    @Bean
    ClusterWiring twinKafkaClusterWiring(ConfigurableApplicationContext context) {
        return new ClusterWiring(context);
    }

    @Bean
    Clusters twinKafkaClusters(ClusterWiring wiring) {
        return new Clusters(wiring.clusters());
    }

    @Bean
    ClusterStartup twinKafkaClusterStartup(ClusterWiring wiring) {
        return new ClusterStartup(wiring);
    }

    @Bean
    @ConditionalOnMissingBean(ProducerFactory.class)
    DefaultKafkaProducerFactory<?, ?> kafkaProducerFactory(ClusterWiring wiring) {
        return wiring.producerFactory(ClusterName.PRIMARY);
    }

    @Bean
    @ConditionalOnMissingBean(ConsumerFactory.class)
    DefaultKafkaConsumerFactory<?, ?> kafkaConsumerFactory(ClusterWiring wiring) {
        return wiring.consumerFactory(ClusterName.PRIMARY);
    }

    @Bean
    @ConditionalOnMissingBean
    KafkaAdmin kafkaAdmin(ClusterWiring wiring) {
        return wiring.admin(ClusterName.PRIMARY);
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(name = "ch.qos.logback.classic.LoggerContext")
    static final class LogbackConfiguration {

        @Bean
        @Lazy(false)
        ClientLogFilter twinKafkaClientLogFilter(ClusterWiring wiring) {
            return ClientLogFilter.install(
                    wiring.clusters().stream().map(KafkaCluster::logs).toList());
        }
    }

    static final class BootBeans implements ImportSelector {
        @Override
        public String[] selectImports(AnnotationMetadata metadata) {
            return new String[] {BootLine.CURRENT.configuration().getName()};
        }
    }
}
