package dev.twinkafka.internal.autoconfigure.cluster;

import dev.twinkafka.internal.actuate.ClusterHealthIndicator;
import dev.twinkafka.internal.actuate.HealthReport;
import dev.twinkafka.internal.cluster.settings.ClusterName;
import dev.twinkafka.internal.environment.BootProperties;
import dev.twinkafka.internal.environment.ClusterNames;
import java.util.ArrayList;
import java.util.List;
import org.springframework.beans.BeanWrapperImpl;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.beans.factory.support.BeanDefinitionRegistry;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Import;
import org.springframework.context.annotation.ImportBeanDefinitionRegistrar;
import org.springframework.core.env.Environment;
import org.springframework.core.type.AnnotationMetadata;

/** Each cluster's health component: {@code kafka}, {@code secondary.kafka} and so on. */
@Configuration(proxyBeanMethods = false)
@Import(ClusterHealthBeans.Registrar.class)
public final class ClusterHealthBeans {

    /** Boot's own, with ours before UP. */
    private static final List<String> STATUS_ORDER =
            List.of("DOWN", "OUT_OF_SERVICE", HealthReport.Status.DEGRADED.name(), "UP", "UNKNOWN");

    static ClusterHealthIndicator indicator(String cluster, ClusterWiring wiring) {
        return new ClusterHealthIndicator(wiring.cluster(new ClusterName(cluster)), wiring.retirements());
    }

    /** Boot ignores a status that its order does not list. An order that the user set is left as it is. */
    @Bean
    static BeanPostProcessor twinKafkaDegradedStatusOrder() {
        return new BeanPostProcessor() {
            @Override
            public Object postProcessAfterInitialization(Object bean, String name) {
                if (bean.getClass().getName().matches("org\\.springframework\\.boot\\..*\\.HealthEndpointProperties")
                        && new BootProperties(bean)
                                .get("status.order", List.class)
                                .orElseThrow()
                                .isEmpty()) {
                    new BeanWrapperImpl(bean).setPropertyValue("status.order", new ArrayList<>(STATUS_ORDER));
                }
                return bean;
            }
        };
    }

    record Registrar(Environment environment) implements ImportBeanDefinitionRegistrar {

        @Override
        public void registerBeanDefinitions(AnnotationMetadata metadata, BeanDefinitionRegistry registry) {
            ClusterBeanDefinitions definitions =
                    new ClusterBeanDefinitions(registry, environment, ClusterHealthBeans.class);
            ClusterNames.in(environment).forEach(cluster -> definitions.health(cluster, "kafka", "indicator"));
        }
    }
}
