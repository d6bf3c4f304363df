package dev.twinkafka.internal.autoconfigure.schema;

import dev.twinkafka.internal.autoconfigure.cluster.ClusterBeanDefinitions;
import dev.twinkafka.internal.autoconfigure.cluster.ClusterBeans;
import dev.twinkafka.internal.cluster.settings.ClientRole;
import dev.twinkafka.internal.cluster.settings.ClusterName;
import dev.twinkafka.internal.environment.ClusterNames;
import dev.twinkafka.internal.schema.confluent.ConfluentClasses;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.beans.factory.support.BeanDefinitionRegistry;
import org.springframework.beans.factory.support.RootBeanDefinition;
import org.springframework.context.annotation.ImportBeanDefinitionRegistrar;
import org.springframework.core.env.Environment;
import org.springframework.core.io.ResourceLoader;
import org.springframework.core.type.AnnotationMetadata;

/** Offers Confluent's own registry client for each cluster, where the application has that class and no such bean. */
public final class ConfluentClientRegistrar implements ImportBeanDefinitionRegistrar {

    private final ConfigurableListableBeanFactory beans;

    private final Environment environment;

    private final ResourceLoader loader;

    private final ConfluentClasses confluent;

    ConfluentClientRegistrar(
            BeanFactory beans, Environment environment, ResourceLoader loader, ClassLoader classLoader) {
        this.beans = (ConfigurableListableBeanFactory) beans;
        this.environment = environment;
        this.loader = loader;
        this.confluent = new ConfluentClasses(classLoader);
    }

    @Override
    public void registerBeanDefinitions(AnnotationMetadata metadata, BeanDefinitionRegistry registry) {
        confluent.clientType().ifPresent(type -> {
            for (ClusterName clusterName : ClusterNames.in(environment)) {
                if (OnRegistryCondition.hasUrl(clusterName, environment, loader)
                        && new ClusterBeans(beans).names(clusterName, type).isEmpty()) {
                    registry.registerBeanDefinition(
                            clusterName.beanName("ConfluentSchemaRegistryClient"), definition(clusterName, type));
                }
            }
        });
    }

    private RootBeanDefinition definition(ClusterName clusterName, Class<?> type) {
        RootBeanDefinition definition = new RootBeanDefinition(type);
        definition.setInstanceSupplier(() -> confluent.newClient(
                beans.getBean(ClusterRegistries.class).get(clusterName).serializerSettings(ClientRole.PRODUCER)));
        definition.setLazyInit(true);
        if (clusterName.isPrimary()) {
            definition.setPrimary(true);
        } else {
            ClusterBeanDefinitions.qualify(definition, clusterName);
        }
        return definition;
    }
}
