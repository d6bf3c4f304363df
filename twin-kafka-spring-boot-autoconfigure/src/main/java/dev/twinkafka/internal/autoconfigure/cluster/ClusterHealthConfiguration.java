package dev.twinkafka.internal.autoconfigure.cluster;

import dev.twinkafka.cluster.Side;
import dev.twinkafka.internal.actuate.ClusterHealthIndicator;
import java.util.ArrayList;
import java.util.List;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.health.autoconfigure.actuate.endpoint.HealthEndpointProperties;
import org.springframework.boot.health.autoconfigure.contributor.ConditionalOnEnabledHealthIndicator;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.boot.health.contributor.Status;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/** The health components {@code kafka} and {@code secondary.kafka}, which take their names from their beans. */
@Configuration(proxyBeanMethods = false)
@ConditionalOnClass({HealthIndicator.class, ConditionalOnEnabledHealthIndicator.class})
public final class ClusterHealthConfiguration {

    private static final String SECONDARY = "secondary.kafkaHealthIndicator";

    @Bean
    @ConditionalOnEnabledHealthIndicator("kafka")
    @ConditionalOnMissingBean(name = {"kafkaHealthIndicator", "kafkaHealthContributor", "kafka"})
    ClusterHealthIndicator kafkaHealthIndicator(ClusterWiring wiring) {
        return new ClusterHealthIndicator(wiring.cluster(Side.PRIMARY));
    }

    @Bean(SECONDARY)
    @ConditionalOnEnabledHealthIndicator("secondary.kafka")
    @ConditionalOnMissingBean(name = SECONDARY)
    ClusterHealthIndicator secondaryKafkaHealthIndicator(ClusterWiring wiring) {
        return new ClusterHealthIndicator(wiring.cluster(Side.SECONDARY));
    }

    /** Boot ignores a status that its order does not list. An order that the user set is left as it is. */
    @Bean
    static BeanPostProcessor twinKafkaDegradedStatusOrder() {
        return new BeanPostProcessor() {
            @Override
            public Object postProcessAfterInitialization(Object bean, String name) {
                if (bean instanceof HealthEndpointProperties properties
                        && properties.getStatus().getOrder().isEmpty()) {
                    List<String> order = new ArrayList<>(
                            Status.DEFAULT_ORDER.stream().map(Status::getCode).toList());
                    order.add(order.indexOf(Status.UP.getCode()), ClusterHealthIndicator.DEGRADED.getCode());
                    properties.getStatus().setOrder(order);
                }
                return bean;
            }
        };
    }
}
