package dev.twinkafka.autoconfigure;

import dev.twinkafka.cluster.Clusters;
import dev.twinkafka.cluster.Side;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.boot.kafka.autoconfigure.KafkaAutoConfiguration;
import org.springframework.boot.kafka.autoconfigure.KafkaProperties;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import org.springframework.kafka.core.ConsumerFactory;
import org.springframework.kafka.core.DefaultKafkaConsumerFactory;
import org.springframework.kafka.core.DefaultKafkaProducerFactory;
import org.springframework.kafka.core.KafkaAdmin;
import org.springframework.kafka.core.ProducerFactory;

/**
 * The two clusters. The primary's factories and admin take the place and the names of Boot's, so that client files and
 * the {@code enabled} keys reach them; Boot builds the rest of the primary's beans on top.
 *
 * <p>Order other auto-configurations after this one, and never after Boot's {@link KafkaAutoConfiguration}: that would
 * pull it ahead of the JDBC and JPA ones, and its transaction manager would displace theirs.
 */
@AutoConfiguration(before = KafkaAutoConfiguration.class)
@EnableConfigurationProperties(KafkaProperties.class)
@Import({SecondaryBeansRegistrar.Early.class, SecondaryClusterConfiguration.class, ClusterHealthConfiguration.class})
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
    ClusterWiring twinKafkaClusterWiring(KafkaProperties properties, ConfigurableApplicationContext context) {
        return new ClusterWiring(properties, context);
    }

    @Bean
    Clusters twinKafkaClusters(ClusterWiring wiring) {
        return new Clusters(wiring.cluster(Side.PRIMARY), wiring.cluster(Side.SECONDARY));
    }

    @Bean
    ClusterStartup twinKafkaClusterStartup(ClusterWiring wiring, ConfigurableListableBeanFactory beans) {
        return new ClusterStartup(wiring, beans);
    }

    @Bean
    @ConditionalOnMissingBean(ProducerFactory.class)
    DefaultKafkaProducerFactory<?, ?> kafkaProducerFactory(ClusterWiring wiring) {
        return wiring.producerFactory(Side.PRIMARY);
    }

    @Bean
    @ConditionalOnMissingBean(ConsumerFactory.class)
    DefaultKafkaConsumerFactory<?, ?> kafkaConsumerFactory(ClusterWiring wiring) {
        return wiring.consumerFactory(Side.PRIMARY);
    }

    @Bean
    @ConditionalOnMissingBean
    KafkaAdmin kafkaAdmin(ClusterWiring wiring) {
        return wiring.admin(Side.PRIMARY);
    }
}
