package dev.twinkafka.internal.autoconfigure.cluster;

import dev.twinkafka.internal.cluster.settings.ClusterName;
import dev.twinkafka.internal.config.InvalidSettingException;
import dev.twinkafka.internal.environment.BootLine;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.annotation.AnnotatedBeanDefinition;
import org.springframework.beans.factory.annotation.Qualifier;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.beans.factory.support.BeanDefinitionRegistry;
import org.springframework.beans.factory.support.RootBeanDefinition;
import org.springframework.boot.autoconfigure.service.connection.ConnectionDetails;
import org.springframework.boot.autoconfigure.service.connection.ConnectionDetailsFactory;
import org.springframework.boot.origin.OriginProvider;
import org.springframework.core.annotation.MergedAnnotations;
import org.springframework.core.io.support.SpringFactoriesLoader;
import org.springframework.core.type.MethodMetadata;

/**
 * Lets two Kafka containers be service connections. Boot keeps only the first connection of a type and drops its
 * qualifier, so each cluster's container is also offered under a type of its own, which then replaces Boot's choice.
 * Testcontainers need not be on the class path.
 */
final class ContainerConnections {

    private static final String PACKAGE = "org.springframework.boot.testcontainers.service.connection.";

    private static final Class<?> DETAILS = BootLine.CURRENT.types().connectionDetails();

    private ContainerConnections() {}

    /** Where a container is the secondary's, gives each cluster the details of its own container. */
    static void assign(ConfigurableListableBeanFactory beans, BeanDefinitionRegistry registry) {
        refuseNamedClusters(beans);
        if (beans.getBeanNamesForType(SecondaryContainer.class, true, false).length == 0) {
            return;
        }
        for (String name : beans.getBeanNamesForType(DETAILS, true, false)) {
            if (registry.containsBeanDefinition(name)
                    && registry.getBeanDefinition(name).hasAttribute(PACKAGE + "ServiceConnection")) {
                registry.removeBeanDefinition(name);
            }
        }
        register(beans, registry, ClusterName.PRIMARY, PrimaryContainer.class, "kafkaConnectionDetails");
        register(beans, registry, ClusterName.SECONDARY, SecondaryContainer.class, "secondaryKafkaConnectionDetails");
    }

    /** Boot would take such a container for the primary's. */
    private static void refuseNamedClusters(ConfigurableListableBeanFactory beans) {
        ClusterBeans clusterBeans = new ClusterBeans(beans);
        for (String name : beans.getBeanDefinitionNames()) {
            MethodMetadata method = beans.getBeanDefinition(name) instanceof AnnotatedBeanDefinition annotated
                    ? annotated.getFactoryMethodMetadata()
                    : null;
            if (method == null
                    || !method.isAnnotated(PACKAGE + "ServiceConnection")
                    || !method.getReturnTypeName().matches(".*(Kafka|Redpanda)Container")) {
                continue;
            }
            ClusterName cluster = clusterBeans.clusterOf(name);
            if (!cluster.isBuiltIn()) {
                throw new InvalidSettingException(
                        "The container '" + name + "' is a service connection for the " + cluster
                                + " cluster, which only the primary and the secondary can have.",
                        "Remove @ServiceConnection, and set " + cluster.key("kafka.bootstrap-servers")
                                + " in a DynamicPropertyRegistrar.");
            }
        }
    }

    private static void register(
            ConfigurableListableBeanFactory beans,
            BeanDefinitionRegistry registry,
            ClusterName clusterName,
            Class<? extends Supplier<Object>> container,
            String name) {
        if (beans.getBeanNamesForType(container, true, false).length > 0
                && !registry.containsBeanDefinition(name)
                && new ClusterBeans(beans).names(clusterName, DETAILS).isEmpty()) {
            registry.registerBeanDefinition(
                    name, definition(DETAILS, () -> beans.getBean(container).get()));
        }
    }

    private static <T> RootBeanDefinition definition(Class<T> type, Supplier<?> bean) {
        return new RootBeanDefinition(type, () -> type.cast(bean.get()));
    }

    /** What Boot's own Kafka factories make of a container, if it belongs to this cluster. */
    @SuppressWarnings("unchecked")
    private static Optional<Object> details(Object source, ClusterName clusterName) {
        if (!source.getClass().getName().equals(PACKAGE + "ContainerConnectionSource")
                || !clusterOf(source).equals(clusterName)) {
            return Optional.empty();
        }
        List<?> factories = SpringFactoriesLoader.forDefaultResourceLocation()
                .load(
                        ConnectionDetailsFactory.class,
                        SpringFactoriesLoader.FailureHandler.handleMessage((message, failure) -> {}));
        return factories.stream()
                .filter(
                        factory -> factory.getClass()
                                .getName()
                                .matches(
                                        "org\\.springframework\\.boot\\.(kafka\\.testcontainers|testcontainers\\..*\\.(kafka|redpanda))\\..*"))
                .map(factory -> ((ConnectionDetailsFactory<Object, ?>) factory).getConnectionDetails(source))
                .filter(DETAILS::isInstance)
                .map(Object.class::cast)
                .findFirst();
    }

    private static ClusterName clusterOf(Object source) {
        MergedAnnotations annotations = SpringInternals.annotationsOf(source);
        boolean qualified = annotations != null
                && annotations.stream(Qualifier.class)
                        .anyMatch(qualifier -> qualifier.getString("value").equals(ClusterName.SECONDARY.label()));
        return qualified ? ClusterName.SECONDARY : ClusterName.PRIMARY;
    }

    record PrimaryContainer(Object get) implements ConnectionDetails, Supplier<Object> {}

    record SecondaryContainer(Object get) implements ConnectionDetails, Supplier<Object> {}

    static final class PrimaryFactory implements ConnectionDetailsFactory<OriginProvider, PrimaryContainer> {
        @Override
        public @Nullable PrimaryContainer getConnectionDetails(OriginProvider source) {
            return details(source, ClusterName.PRIMARY)
                    .map(PrimaryContainer::new)
                    .orElse(null);
        }
    }

    static final class SecondaryFactory implements ConnectionDetailsFactory<OriginProvider, SecondaryContainer> {
        @Override
        public @Nullable SecondaryContainer getConnectionDetails(OriginProvider source) {
            return details(source, ClusterName.SECONDARY)
                    .map(SecondaryContainer::new)
                    .orElse(null);
        }
    }
}
