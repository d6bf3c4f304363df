package dev.twinkafka.internal.autoconfigure.cluster;

import dev.twinkafka.internal.cluster.settings.ClusterName;
import dev.twinkafka.internal.environment.BootLine;
import dev.twinkafka.internal.environment.BootProperties;
import dev.twinkafka.internal.environment.BootVersions;
import dev.twinkafka.internal.environment.ClusterNames;
import dev.twinkafka.internal.environment.SettingReader;
import dev.twinkafka.internal.factories.ClusterAdmin;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.springframework.beans.BeanUtils;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.support.BeanDefinitionRegistry;
import org.springframework.context.annotation.ImportBeanDefinitionRegistrar;
import org.springframework.core.env.Environment;
import org.springframework.core.task.SimpleAsyncTaskExecutor;
import org.springframework.core.type.AnnotationMetadata;
import org.springframework.kafka.config.ConcurrentKafkaListenerContainerFactory;
import org.springframework.kafka.config.ContainerCustomizer;
import org.springframework.kafka.core.ConsumerFactory;
import org.springframework.kafka.core.DefaultKafkaConsumerFactory;
import org.springframework.kafka.core.DefaultKafkaProducerFactory;
import org.springframework.kafka.core.KafkaAdmin;
import org.springframework.kafka.core.KafkaOperations;
import org.springframework.kafka.core.KafkaTemplate;
import org.springframework.kafka.core.ProducerFactory;
import org.springframework.kafka.listener.AfterRollbackProcessor;
import org.springframework.kafka.listener.BatchInterceptor;
import org.springframework.kafka.listener.CommonErrorHandler;
import org.springframework.kafka.listener.ConcurrentMessageListenerContainer;
import org.springframework.kafka.listener.ConsumerAwareRebalanceListener;
import org.springframework.kafka.listener.ContainerProperties;
import org.springframework.kafka.listener.MessageListenerContainer;
import org.springframework.kafka.listener.RecordInterceptor;
import org.springframework.kafka.listener.adapter.RecordFilterStrategy;
import org.springframework.kafka.retrytopic.RetryTopicConfiguration;
import org.springframework.kafka.retrytopic.RetryTopicConfigurationBuilder;
import org.springframework.kafka.support.ProducerListener;
import org.springframework.kafka.support.converter.BatchMessageConverter;
import org.springframework.kafka.support.converter.BatchMessagingMessageConverter;
import org.springframework.kafka.support.converter.RecordMessageConverter;
import org.springframework.kafka.support.micrometer.KafkaListenerObservationConvention;
import org.springframework.kafka.support.micrometer.KafkaTemplateObservationConvention;
import org.springframework.kafka.transaction.KafkaAwareTransactionManager;
import org.springframework.kafka.transaction.KafkaTransactionManager;

/**
 * The Spring Kafka beans of the secondary and of each named cluster, as Boot builds the primary's. Their generics are
 * wildcards, which match any injection point.
 */
public final class StandardBeans {

    private final ClusterName cluster;
    private final ClusterWiring wiring;
    private final ClusterBeans beans;
    private final BootProperties properties;

    StandardBeans(String cluster, ClusterWiring wiring) {
        this.cluster = new ClusterName(cluster);
        this.wiring = wiring;
        this.beans = wiring.clusterBeans();
        this.properties = wiring.properties(this.cluster);
    }

    /** Declares a bean for each of the static methods here. */
    public record Registrar(Environment environment) implements ImportBeanDefinitionRegistrar {

        @Override
        public void registerBeanDefinitions(AnnotationMetadata metadata, BeanDefinitionRegistry registry) {
            ClusterBeanDefinitions definitions = new ClusterBeanDefinitions(registry, environment, StandardBeans.class);
            SettingReader reader = new SettingReader(environment);
            ClusterNames.in(environment).stream().skip(1).forEach(cluster -> {
                Stream.of(
                                "kafkaProducerFactory",
                                "kafkaConsumerFactory",
                                "kafkaAdmin",
                                "kafkaTemplate",
                                "kafkaListenerContainerFactory")
                        .forEach(method -> definitions.qualified(cluster, method));
                if (!reader.text(cluster.key("kafka.producer.transaction-id-prefix"))
                        .orElse("false")
                        .equalsIgnoreCase("false")) {
                    definitions.qualified(cluster, "kafkaTransactionManager");
                }
                if (reader.flag(cluster.key("kafka.retry.topic.enabled")).orElse(false)) {
                    definitions.qualified(cluster, "kafkaRetryTopicConfiguration");
                }
            });
        }
    }

    static DefaultKafkaProducerFactory<?, ?> kafkaProducerFactory(String cluster, ClusterWiring wiring) {
        return wiring.producerFactory(new ClusterName(cluster));
    }

    static DefaultKafkaConsumerFactory<?, ?> kafkaConsumerFactory(String cluster, ClusterWiring wiring) {
        return wiring.consumerFactory(new ClusterName(cluster));
    }

    static KafkaAdmin kafkaAdmin(String cluster, ClusterWiring wiring) {
        return wiring.admin(new ClusterName(cluster));
    }

    static KafkaTemplate<?, ?> kafkaTemplate(String cluster, ClusterWiring wiring) {
        return new StandardBeans(cluster, wiring).template();
    }

    static KafkaTransactionManager<?, ?> kafkaTransactionManager(
            String cluster, ClusterWiring wiring, BeanFactory customizers) {
        KafkaTransactionManager<?, ?> manager =
                new KafkaTransactionManager<>(new StandardBeans(cluster, wiring).producers());
        BootLine.CURRENT.customize(customizers, manager);
        return manager;
    }

    static ConcurrentKafkaListenerContainerFactory<?, ?> kafkaListenerContainerFactory(
            String cluster,
            ClusterWiring wiring,
            Environment environment,
            ObjectProvider<Function<MessageListenerContainer, String>> threadNames) {
        ConcurrentKafkaListenerContainerFactory<?, ?> factory = new StandardBeans(cluster, wiring).containerFactory();
        threadNames.ifUnique(factory::setThreadNameSupplier);
        if (environment.getProperty("spring.threads.virtual.enabled", Boolean.class, false)
                && Runtime.version().feature() >= 21) {
            SimpleAsyncTaskExecutor executor = new SimpleAsyncTaskExecutor(cluster + "-kafka-");
            executor.setVirtualThreads(true);
            factory.getContainerProperties().setListenerTaskExecutor(executor);
        }
        return factory;
    }

    static RetryTopicConfiguration kafkaRetryTopicConfiguration(String cluster, ClusterWiring wiring) {
        return new StandardBeans(cluster, wiring).retryTopics();
    }

    private KafkaTemplate<?, ?> template() {
        KafkaTemplate<Object, Object> template = new KafkaTemplate<>(producers());
        shared(RecordMessageConverter.class, template::setMessageConverter);
        shared(KafkaTemplateObservationConvention.class, template::setObservationConvention);
        this.<ProducerListener<Object, Object>>shared(ProducerListener.class, template::setProducerListener);
        BootProperties settings = properties.part("template");
        settings.text("defaultTopic").ifPresent(template::setDefaultTopic);
        settings.text("transactionIdPrefix").ifPresent(template::setTransactionIdPrefix);
        template.setObservationEnabled(settings.is("observationEnabled"));
        BootVersions.applyNewerSettings(settings, template);
        adminOf(settings).ifPresent(template::setKafkaAdmin);
        return template;
    }

    private ConcurrentKafkaListenerContainerFactory<?, ?> containerFactory() {
        ConcurrentKafkaListenerContainerFactory<Object, Object> factory =
                new ConcurrentKafkaListenerContainerFactory<>();
        // Boot's mapping of the listener settings, without the primary's collaborators. Its setter is not public.
        Object configurer = BeanUtils.instantiateClass(BootLine.CURRENT.types().listenerConfigurer());
        SpringInternals.setProperties(configurer, properties.bean());
        BootLine.CURRENT.configure(
                configurer,
                factory,
                this.<ConsumerFactory<Object, Object>>preferred(ConsumerFactory.class, "kafkaConsumerFactory"));

        ContainerProperties container = factory.getContainerProperties();
        RecordMessageConverter converter = beans.<RecordMessageConverter>qualifiedOrPlain(
                        cluster, RecordMessageConverter.class)
                .orElse(null);
        Optional.ofNullable(converter).ifPresent(factory::setRecordMessageConverter);
        factory.setBatchMessageConverter(
                beans.<BatchMessageConverter>qualifiedOrPlain(cluster, BatchMessageConverter.class)
                        .orElseGet(() -> new BatchMessagingMessageConverter(converter)));
        this.<RecordFilterStrategy<Object, Object>>shared(RecordFilterStrategy.class, factory::setRecordFilterStrategy);
        this.<RecordInterceptor<Object, Object>>shared(RecordInterceptor.class, factory::setRecordInterceptor);
        this.<BatchInterceptor<Object, Object>>shared(BatchInterceptor.class, factory::setBatchInterceptor);
        shared(KafkaListenerObservationConvention.class, container::setObservationConvention);

        wiring.mixedClusters().sharedErrorHandler().ifPresent(factory::setCommonErrorHandler);
        setCollaborators(factory);
        this.<ContainerCustomizer<Object, Object, ConcurrentMessageListenerContainer<Object, Object>>>own(
                ContainerCustomizer.class, factory::setContainerCustomizer);
        adminOf(properties.part("listener")).ifPresent(admin -> BootVersions.setAdmin(factory, admin));
        return factory;
    }

    /** Gives a factory this cluster's own template, and whichever of the other things that write, commit or seek it has. */
    void setCollaborators(ConcurrentKafkaListenerContainerFactory<Object, Object> factory) {
        ContainerProperties container = factory.getContainerProperties();
        beans.<KafkaTemplate<?, ?>>unique(cluster, KafkaTemplate.class)
                .or(() -> beans.names(cluster, KafkaTemplate.class).stream()
                        .filter(cluster.beanName("kafkaTemplate")::equals)
                        .findFirst()
                        .map(beans::named))
                .ifPresent(factory::setReplyTemplate);
        this.<KafkaAwareTransactionManager<?, ?>>own(
                KafkaAwareTransactionManager.class, container::setKafkaAwareTransactionManager);
        own(CommonErrorHandler.class, factory::setCommonErrorHandler);
        this.<AfterRollbackProcessor<Object, Object>>own(
                AfterRollbackProcessor.class, factory::setAfterRollbackProcessor);
        own(ConsumerAwareRebalanceListener.class, container::setConsumerRebalanceListener);
    }

    private RetryTopicConfiguration retryTopics() {
        RetryTopicConfigurationBuilder retries = RetryTopicConfigurationBuilder.newInstance()
                .maxAttempts(
                        properties.get("retry.topic.attempts", Integer.class).orElseThrow());
        BootLine.CURRENT.backOff(properties.bean(), retries);
        return retries.useSingleTopicForSameIntervals()
                .suffixTopicsWithIndexValues()
                .doNotAutoCreateRetryTopics()
                .create(this.<KafkaOperations<?, ?>>preferred(KafkaOperations.class, "kafkaTemplate"));
    }

    private ProducerFactory<Object, Object> producers() {
        return preferred(ProducerFactory.class, "kafkaProducerFactory");
    }

    /** The application's own qualified bean if it has just one, else the standard one. */
    private <T> T preferred(Class<? super T> type, String standardName) {
        return beans.<T>unique(cluster, type).orElseGet(() -> beans.named(cluster.beanName(standardName)));
    }

    /** A collaborator that knows nothing of a cluster, so the plain bean serves all. */
    private <T> void shared(Class<? super T> type, Consumer<T> setter) {
        if (beans.isGeneral(type)) {
            beans.<T>qualifiedOrPlain(cluster, type).ifPresent(setter);
        } else {
            own(type, setter);
        }
    }

    /** A collaborator that writes, commits or seeks, so the plain bean would act on the wrong cluster. */
    private <T> void own(Class<? super T> type, Consumer<T> setter) {
        beans.<T>unique(cluster, type).ifPresent(setter);
    }

    private Optional<KafkaAdmin> adminOf(BootProperties templateOrListener) {
        return BootVersions.withAdminOf(templateOrListener, properties)
                .map(own -> new ClusterAdmin(wiring.cluster(cluster), wiring.retirements(), own));
    }
}
