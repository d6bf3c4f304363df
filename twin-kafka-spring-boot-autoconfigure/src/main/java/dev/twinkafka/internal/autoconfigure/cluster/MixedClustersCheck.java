package dev.twinkafka.internal.autoconfigure.cluster;

import dev.twinkafka.internal.cluster.settings.Addresses;
import dev.twinkafka.internal.cluster.settings.ClusterName;
import dev.twinkafka.internal.config.InvalidSettingException;
import dev.twinkafka.internal.factories.ClusterAdmin;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.kafka.config.AbstractKafkaListenerContainerFactory;
import org.springframework.kafka.core.ConsumerFactory;
import org.springframework.kafka.core.KafkaAdmin;
import org.springframework.kafka.core.KafkaTemplate;
import org.springframework.kafka.core.ProducerFactory;
import org.springframework.kafka.listener.AbstractMessageListenerContainer;
import org.springframework.kafka.listener.AfterRollbackProcessor;
import org.springframework.kafka.listener.CommonErrorHandler;
import org.springframework.kafka.listener.ConsumerAwareRebalanceListener;
import org.springframework.kafka.listener.ContainerProperties;
import org.springframework.kafka.listener.MessageListenerContainer;
import org.springframework.kafka.transaction.KafkaAwareTransactionManager;

/** Fails start-up for a bean that belongs to one cluster and would read, write or commit on another. */
record MixedClustersCheck(ClusterWiring wiring, ConfigurableListableBeanFactory beans) {

    private static final List<Class<?>> TYPES = List.of(
            ProducerFactory.class,
            ConsumerFactory.class,
            KafkaAdmin.class,
            KafkaTemplate.class,
            KafkaAwareTransactionManager.class,
            AbstractKafkaListenerContainerFactory.class,
            AbstractMessageListenerContainer.class);

    void run() {
        TYPES.stream()
                .flatMap(type -> Stream.of(beans.getBeanNamesForType(type, false, false)))
                .forEach(name -> {
                    Object bean = beans.getSingleton(name);
                    checkQualifier(name, bean);
                    if (bean instanceof AbstractKafkaListenerContainerFactory<?, ?, ?> factory) {
                        checkTransactions(name, factory, factory.getContainerProperties());
                        checkCollaborators(name, factory);
                    } else if (bean instanceof AbstractMessageListenerContainer<?, ?> container) {
                        checkTransactions(name, container, container.getContainerProperties());
                    }
                });
    }

    private void checkQualifier(String name, @Nullable Object bean) {
        ClusterName own = wiring.clusterBeans().clusterOf(name);
        if (own.isPrimary() || bean instanceof ClusterAdmin) {
            return;
        }
        Object clients = clientsOf(bean);
        List<String> address = bean instanceof KafkaAdmin admin
                ? Addresses.in(admin.getConfigurationProperties())
                : ClusterBeans.addressOf(clients);
        if (wiring.isAt(own, address)) {
            return;
        }
        Stream.concat(
                        wiring.names().stream().filter(cluster -> wiring.isAt(cluster, address)),
                        wiring.clusterOfFactory(clients).stream())
                .filter(other -> !other.equals(own))
                .findFirst()
                .ifPresent(other -> {
                    throw new InvalidSettingException(
                            "Bean '" + name + "' belongs to the " + own + " cluster, but uses the " + other
                                    + " cluster at " + String.join(",", address) + ".",
                            "Build it from a factory that is injected with @Qualifier(\"" + own
                                    + "\"): KafkaProperties holds only the primary's settings. If the two are one cluster, set "
                                    + own.key("kafka.bootstrap-servers") + " to that address.");
                });
    }

    /** A container sends its offsets to the transaction, and they mean nothing on another cluster. */
    private void checkTransactions(String name, Object listener, ContainerProperties properties) {
        Object consumers = clientsOf(listener);
        Object producers = clientsOf(properties.getKafkaAwareTransactionManager());
        Optional<ClusterName> reads = wiring.clusterOfFactory(consumers);
        Optional<ClusterName> commits = wiring.clusterOfFactory(producers);
        if (reads.isPresent()
                && commits.isPresent()
                && !reads.equals(commits)
                && Collections.disjoint(ClusterBeans.addressOf(consumers), ClusterBeans.addressOf(producers))) {
            throw new InvalidSettingException(
                    "'" + name + "' reads the " + reads.get()
                            + " cluster, but its transaction manager would commit the offsets on the " + commits.get()
                            + " cluster.",
                    "Give it the " + reads.get() + " cluster's manager, which "
                            + reads.get().kafkaPrefix()
                            + ".producer.transaction-id-prefix creates, or set its kafkaAwareTransactionManager to null.");
        }
    }

    /** Boot's configurer leaves the primary's in place where the factory's cluster has none of its own. */
    private void checkCollaborators(String name, AbstractKafkaListenerContainerFactory<?, ?, ?> factory) {
        wiring.clusterOfFactory(factory.getConsumerFactory())
                .filter(cluster -> !cluster.isPrimary())
                .ifPresent(cluster -> {
                    check(
                            name,
                            cluster,
                            CommonErrorHandler.class,
                            SpringInternals.optional(factory, "commonErrorHandler"));
                    check(
                            name,
                            cluster,
                            AfterRollbackProcessor.class,
                            SpringInternals.optional(factory, "afterRollbackProcessor"));
                    check(
                            name,
                            cluster,
                            ConsumerAwareRebalanceListener.class,
                            factory.getContainerProperties().getConsumerRebalanceListener());
                });
    }

    private void check(String factory, ClusterName cluster, Class<?> type, @Nullable Object used) {
        ClusterBeans clusterBeans = wiring.clusterBeans();
        // A rebalance listener needs no client to seek, and an error handler needs one to write.
        clusterBeans
                .uniqueName(ClusterName.PRIMARY, type)
                .filter(name -> used != null
                        && beans.getSingleton(name) == used
                        && !clusterBeans.created(cluster, type).contains(used)
                        && (type == ConsumerAwareRebalanceListener.class || writesToPrimary(name, new HashSet<>())))
                .ifPresent(name -> {
                    throw new InvalidSettingException(
                            "'" + factory + "' reads the " + cluster + " cluster, but has the primary's "
                                    + type.getSimpleName() + " '" + name
                                    + "', so dead letters or positions would be the primary's.",
                            "Declare a " + type.getSimpleName() + " with @Qualifier(\"" + cluster
                                    + "\"), or set another on that factory. To share this one, return it from the qualified bean.");
                });
    }

    /** The unqualified error handler, if it can serve any cluster. */
    Optional<CommonErrorHandler> sharedErrorHandler() {
        // Its dependencies are known only once it exists.
        return wiring.clusterBeans()
                .<CommonErrorHandler>unique(ClusterName.PRIMARY, CommonErrorHandler.class)
                .filter(handler -> primarysOwnErrorHandler().isEmpty());
    }

    /** With no handler, Spring drops a failed record, which an application that keeps dead letters does not expect. */
    void requireErrorHandler(MessageListenerContainer listener) {
        if (listener instanceof AbstractMessageListenerContainer<?, ?> container
                && container.getCommonErrorHandler() == null
                && container.getContainerProperties().getKafkaAwareTransactionManager() == null) {
            wiring.clusterOfFactory(clientsOf(container))
                    .filter(cluster -> !cluster.isPrimary())
                    .ifPresent(cluster -> primarysOwnErrorHandler().ifPresent(handler -> {
                        throw new InvalidSettingException(
                                "Listener '" + container.getListenerId() + "' reads the " + cluster
                                        + " cluster and would drop a record that keeps failing, because the error handler '"
                                        + handler + "' writes to the primary and is not used for it.",
                                "Declare a CommonErrorHandler with @Qualifier(\"" + cluster
                                        + "\"). To log and drop such records, return new DefaultErrorHandler().");
                    }));
        }
    }

    private Optional<String> primarysOwnErrorHandler() {
        return wiring.clusterBeans()
                .uniqueName(ClusterName.PRIMARY, CommonErrorHandler.class)
                .filter(name -> writesToPrimary(name, new HashSet<>()));
    }

    private boolean writesToPrimary(String name, Set<String> seen) {
        Object bean = beans.getSingleton(name);
        return (clientsOf(bean) instanceof ProducerFactory<?, ?> producers
                        && wiring.clusterOfFactory(producers).equals(Optional.of(ClusterName.PRIMARY)))
                || (seen.add(name)
                        && Stream.of(beans.getDependenciesForBean(name))
                                .anyMatch(other -> writesToPrimary(other, seen)));
    }

    /** The producer or consumer factory that a bean is or holds. */
    private static @Nullable Object clientsOf(@Nullable Object bean) {
        if (bean instanceof KafkaAwareTransactionManager<?, ?> manager) {
            return manager.getProducerFactory();
        } else if (bean instanceof AbstractKafkaListenerContainerFactory<?, ?, ?> factory) {
            return factory.getConsumerFactory();
        } else if (bean instanceof AbstractMessageListenerContainer<?, ?> container) {
            return SpringInternals.consumerFactoryOf(container);
        }
        return bean instanceof ProducerFactory || bean instanceof ConsumerFactory
                ? bean
                : ClusterBeans.producersOf(bean);
    }
}
