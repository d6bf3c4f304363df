package dev.twinkafka.internal.autoconfigure.cluster;

import dev.twinkafka.cluster.Side;
import dev.twinkafka.internal.cluster.ClusterAdmin;
import java.time.Duration;
import java.util.function.Consumer;
import java.util.function.Function;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.annotation.Qualifier;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBooleanProperty;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnProperty;
import org.springframework.boot.context.properties.PropertyMapper;
import org.springframework.boot.kafka.autoconfigure.ConcurrentKafkaListenerContainerFactoryConfigurer;
import org.springframework.boot.kafka.autoconfigure.KafkaProperties;
import org.springframework.boot.thread.Threading;
import org.springframework.boot.transaction.autoconfigure.TransactionManagerCustomizers;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Fallback;
import org.springframework.core.env.Environment;
import org.springframework.core.retry.RetryPolicy;
import org.springframework.core.task.SimpleAsyncTaskExecutor;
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
 * The secondary cluster's beans. None is a default candidate, so plain injection and Boot's conditions never see them,
 * and each is a fallback, so the application's own qualified bean wins. Their generics are wildcards, which match any
 * injection point.
 */
@Configuration(proxyBeanMethods = false)
public final class SecondaryClusterConfiguration {

    private final ClusterWiring wiring;

    private final SideBeans sides;

    private final KafkaProperties properties;

    SecondaryClusterConfiguration(ClusterWiring wiring) {
        this.wiring = wiring;
        this.sides = wiring.sides();
        this.properties = wiring.properties(Side.SECONDARY);
    }

    @Bean(defaultCandidate = false)
    @Fallback
    @Qualifier(SideBeans.QUALIFIER)
    @ConditionalOnMissingBean(name = "secondaryKafkaProducerFactory")
    DefaultKafkaProducerFactory<?, ?> secondaryKafkaProducerFactory() {
        return wiring.producerFactory(Side.SECONDARY);
    }

    @Bean(defaultCandidate = false)
    @Fallback
    @Qualifier(SideBeans.QUALIFIER)
    @ConditionalOnMissingBean(name = "secondaryKafkaConsumerFactory")
    DefaultKafkaConsumerFactory<?, ?> secondaryKafkaConsumerFactory() {
        return wiring.consumerFactory(Side.SECONDARY);
    }

    @Bean(defaultCandidate = false)
    @Fallback
    @Qualifier(SideBeans.QUALIFIER)
    @ConditionalOnMissingBean(name = "secondaryKafkaAdmin")
    KafkaAdmin secondaryKafkaAdmin() {
        return wiring.admin(Side.SECONDARY);
    }

    @Bean(defaultCandidate = false)
    @Fallback
    @Qualifier(SideBeans.QUALIFIER)
    @ConditionalOnMissingBean(name = "secondaryKafkaTemplate")
    KafkaTemplate<?, ?> secondaryKafkaTemplate() {
        KafkaTemplate<Object, Object> template = new KafkaTemplate<>(this.<ProducerFactory<Object, Object>>preferred(
                ProducerFactory.class, "secondaryKafkaProducerFactory"));
        shared(RecordMessageConverter.class, template::setMessageConverter);
        shared(KafkaTemplateObservationConvention.class, template::setObservationConvention);
        this.<ProducerListener<Object, Object>>shared(ProducerListener.class, template::setProducerListener);
        KafkaProperties.Template settings = properties.getTemplate();
        PropertyMapper map = PropertyMapper.get();
        map.from(settings.getDefaultTopic()).to(template::setDefaultTopic);
        map.from(settings.getTransactionIdPrefix()).to(template::setTransactionIdPrefix);
        map.from(settings.getCloseTimeout()).to(template::setCloseTimeout);
        map.from(settings.getAdmin()).as(this::admin).to(template::setKafkaAdmin);
        template.setAllowNonTransactional(settings.isAllowNonTransactional());
        template.setObservationEnabled(settings.isObservationEnabled());
        return template;
    }

    @Bean(defaultCandidate = false)
    @Fallback
    @Qualifier(SideBeans.QUALIFIER)
    @ConditionalOnProperty("secondary.kafka.producer.transaction-id-prefix")
    @ConditionalOnMissingBean(name = "secondaryKafkaTransactionManager")
    KafkaTransactionManager<?, ?> secondaryKafkaTransactionManager(
            ObjectProvider<TransactionManagerCustomizers> customizers) {
        KafkaTransactionManager<?, ?> manager =
                new KafkaTransactionManager<>(this.<ProducerFactory<Object, Object>>preferred(
                        ProducerFactory.class, "secondaryKafkaProducerFactory"));
        customizers.ifAvailable(all -> all.customize(manager));
        return manager;
    }

    @Bean(defaultCandidate = false)
    @Fallback
    @Qualifier(SideBeans.QUALIFIER)
    @ConditionalOnMissingBean(name = "secondaryKafkaListenerContainerFactory")
    ConcurrentKafkaListenerContainerFactory<?, ?> secondaryKafkaListenerContainerFactory(
            Environment environment, ObjectProvider<Function<MessageListenerContainer, String>> threadNames) {
        ConcurrentKafkaListenerContainerFactory<Object, Object> factory =
                new ConcurrentKafkaListenerContainerFactory<>();
        // Boot's mapping of the listener settings, without the primary's collaborators. Its setter is not public.
        ConcurrentKafkaListenerContainerFactoryConfigurer configurer =
                new ConcurrentKafkaListenerContainerFactoryConfigurer();
        SpringInternals.setProperties(configurer, properties);
        configurer.configure(
                factory,
                this.<ConsumerFactory<Object, Object>>preferred(
                        ConsumerFactory.class, "secondaryKafkaConsumerFactory"));
        ContainerProperties container = factory.getContainerProperties();

        RecordMessageConverter converter = sides.<RecordMessageConverter>secondaryOrPlain(RecordMessageConverter.class)
                .orElse(null);
        PropertyMapper.get().from(converter).to(factory::setRecordMessageConverter);
        factory.setBatchMessageConverter(sides.<BatchMessageConverter>secondaryOrPlain(BatchMessageConverter.class)
                .orElseGet(() -> new BatchMessagingMessageConverter(converter)));
        this.<RecordFilterStrategy<Object, Object>>shared(RecordFilterStrategy.class, factory::setRecordFilterStrategy);
        this.<RecordInterceptor<Object, Object>>shared(RecordInterceptor.class, factory::setRecordInterceptor);
        this.<BatchInterceptor<Object, Object>>shared(BatchInterceptor.class, factory::setBatchInterceptor);
        shared(KafkaListenerObservationConvention.class, container::setObservationConvention);
        threadNames.ifUnique(factory::setThreadNameSupplier);

        this.<KafkaTemplate<?, ?>>own(KafkaTemplate.class, factory::setReplyTemplate);
        this.<KafkaAwareTransactionManager<?, ?>>own(
                KafkaAwareTransactionManager.class, container::setKafkaAwareTransactionManager);
        own(CommonErrorHandler.class, factory::setCommonErrorHandler);
        this.<AfterRollbackProcessor<Object, Object>>own(
                AfterRollbackProcessor.class, factory::setAfterRollbackProcessor);
        own(ConsumerAwareRebalanceListener.class, container::setConsumerRebalanceListener);
        this.<ContainerCustomizer<Object, Object, ConcurrentMessageListenerContainer<Object, Object>>>own(
                ContainerCustomizer.class, factory::setContainerCustomizer);
        PropertyMapper.get()
                .from(properties.getListener().getAdmin())
                .as(this::admin)
                .to(factory::setKafkaAdmin);

        if (Threading.VIRTUAL.isActive(environment)) {
            SimpleAsyncTaskExecutor executor = new SimpleAsyncTaskExecutor("secondary-kafka-");
            executor.setVirtualThreads(true);
            container.setListenerTaskExecutor(executor);
        }
        return factory;
    }

    @Bean(defaultCandidate = false)
    @Qualifier(SideBeans.QUALIFIER)
    @ConditionalOnBooleanProperty("secondary.kafka.retry.topic.enabled")
    RetryTopicConfiguration secondaryKafkaRetryTopicConfiguration() {
        KafkaProperties.Retry.Topic settings = properties.getRetry().getTopic();
        KafkaProperties.Retry.Topic.Backoff backoff = settings.getBackoff();
        RetryPolicy.Builder policy = RetryPolicy.builder()
                .maxRetries(Long.MAX_VALUE)
                .delay(backoff.getDelay())
                .multiplier(backoff.getMultiplier())
                .jitter(backoff.getJitter());
        PropertyMapper.get()
                .from(backoff.getMaxDelay())
                .whenNot(Duration::isZero)
                .to(policy::maxDelay);
        return RetryTopicConfigurationBuilder.newInstance()
                .maxAttempts(settings.getAttempts())
                .customBackoff(policy.build().getBackOff())
                .useSingleTopicForSameIntervals()
                .suffixTopicsWithIndexValues()
                .doNotAutoCreateRetryTopics()
                .create(this.<KafkaOperations<?, ?>>preferred(KafkaOperations.class, "secondaryKafkaTemplate"));
    }

    /** The application's own qualified bean if it has just one, else the standard one. */
    private <T> T preferred(Class<? super T> type, String standardName) {
        return sides.<T>unique(Side.SECONDARY, type).orElseGet(() -> sides.named(standardName));
    }

    /** A collaborator that knows nothing of a cluster, so the plain bean serves both. */
    private <T> void shared(Class<? super T> type, Consumer<T> setter) {
        if (sides.isGeneral(type)) {
            sides.<T>secondaryOrPlain(type).ifPresent(setter);
        } else {
            own(type, setter);
        }
    }

    /** A collaborator that writes, commits or seeks, so the plain bean would act on the wrong cluster. */
    private <T> void own(Class<? super T> type, Consumer<T> setter) {
        sides.<T>unique(Side.SECONDARY, type).ifPresent(setter);
    }

    private KafkaAdmin admin(KafkaProperties.SimpleAdmin settings) {
        return new ClusterAdmin(wiring.cluster(Side.SECONDARY), settings);
    }
}
