package dev.twinkafka.internal.autoconfigure.cluster;

import dev.twinkafka.internal.cluster.settings.ClusterName;
import java.util.List;
import org.springframework.beans.factory.config.BeanDefinition;
import org.springframework.beans.factory.config.BeanFactoryPostProcessor;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.kafka.config.KafkaListenerContainerFactory;
import org.springframework.kafka.core.ConsumerFactory;
import org.springframework.kafka.core.KafkaAdmin;
import org.springframework.kafka.core.KafkaOperations;
import org.springframework.kafka.core.ProducerFactory;

/** Marks the primary cluster's beans {@code @Primary}, whoever declared them, where there is one of a kind. */
public final class PrimaryBeansPostProcessor implements BeanFactoryPostProcessor {

    static final List<Class<?>> TYPES = List.of(
            ProducerFactory.class,
            ConsumerFactory.class,
            KafkaOperations.class,
            KafkaAdmin.class,
            KafkaListenerContainerFactory.class);

    @Override
    public void postProcessBeanFactory(ConfigurableListableBeanFactory beans) {
        ClusterBeans clusterBeans = new ClusterBeans(beans);
        for (Class<?> type : TYPES) {
            List<String> names = clusterBeans.names(ClusterName.PRIMARY, type);
            if (names.size() == 1 && beans.containsBeanDefinition(names.get(0))) {
                BeanDefinition definition = beans.getBeanDefinition(names.get(0));
                definition.setPrimary(true);
            }
        }
    }
}
