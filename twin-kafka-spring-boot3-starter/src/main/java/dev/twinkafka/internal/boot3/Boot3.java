package dev.twinkafka.internal.boot3;

import dev.twinkafka.internal.actuate.HealthCheck;
import dev.twinkafka.internal.actuate.HealthReport;
import dev.twinkafka.internal.environment.BootLine;
import java.util.Map;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.boot.actuate.health.Health;
import org.springframework.boot.actuate.health.HealthIndicator;
import org.springframework.boot.autoconfigure.kafka.ConcurrentKafkaListenerContainerFactoryConfigurer;
import org.springframework.boot.autoconfigure.kafka.DefaultKafkaConsumerFactoryCustomizer;
import org.springframework.boot.autoconfigure.kafka.DefaultKafkaProducerFactoryCustomizer;
import org.springframework.boot.autoconfigure.kafka.KafkaConnectionDetails;
import org.springframework.boot.autoconfigure.kafka.KafkaProperties;
import org.springframework.boot.autoconfigure.kafka.SslBundleSslEngineFactory;
import org.springframework.boot.autoconfigure.transaction.TransactionManagerCustomizers;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Configuration;
import org.springframework.kafka.config.ConcurrentKafkaListenerContainerFactory;
import org.springframework.kafka.core.ConsumerFactory;
import org.springframework.kafka.core.DefaultKafkaConsumerFactory;
import org.springframework.kafka.core.DefaultKafkaProducerFactory;
import org.springframework.kafka.retrytopic.RetryTopicConfigurationBuilder;
import org.springframework.kafka.transaction.KafkaTransactionManager;
import org.springframework.retry.backoff.BackOffPolicyBuilder;
import org.springframework.retry.backoff.SleepingBackOffPolicy;
import org.springframework.util.ClassUtils;
import tools.jackson.databind.json.JsonMapper;

/** Spring Boot 3.5. */
public final class Boot3 implements BootLine {

    @Override
    public Types types() {
        return new Types(
                KafkaProperties.class,
                KafkaConnectionDetails.class,
                DefaultKafkaProducerFactoryCustomizer.class,
                DefaultKafkaConsumerFactoryCustomizer.class,
                ConcurrentKafkaListenerContainerFactoryConfigurer.class,
                SslBundleSslEngineFactory.class);
    }

    @Override
    public Class<?> configuration() {
        return Beans.class;
    }

    @Override
    public @Nullable Class<?> healthIndicator() {
        return ClassUtils.isPresent(
                        "org.springframework.boot.actuate.health.HealthIndicator",
                        getClass().getClassLoader())
                ? Indicator.class
                : null;
    }

    @Override
    public Map<String, Object> settings(Object properties, Client client) {
        KafkaProperties kafka = (KafkaProperties) properties;
        return switch (client) {
            case PRODUCER -> kafka.buildProducerProperties();
            case CONSUMER -> kafka.buildConsumerProperties();
            case ADMIN -> kafka.buildAdminProperties(null);
        };
    }

    @Override
    public Connection connection(Object details, Client client) {
        KafkaConnectionDetails kafka = (KafkaConnectionDetails) details;
        KafkaConnectionDetails.Configuration given = switch (client) {
            case PRODUCER -> kafka.getProducer();
            case CONSUMER -> kafka.getConsumer();
            case ADMIN -> kafka.getAdmin();
        };
        return new Connection(given.getBootstrapServers(), given.getSecurityProtocol(), given.getSslBundle());
    }

    @Override
    public void customize(Object customizer, DefaultKafkaProducerFactory<?, ?> factory) {
        ((DefaultKafkaProducerFactoryCustomizer) customizer).customize(factory);
    }

    @Override
    public void customize(Object customizer, DefaultKafkaConsumerFactory<?, ?> factory) {
        ((DefaultKafkaConsumerFactoryCustomizer) customizer).customize(factory);
    }

    @Override
    public void customize(BeanFactory customizers, KafkaTransactionManager<?, ?> manager) {
        customizers.getBeanProvider(TransactionManagerCustomizers.class).ifAvailable(all -> all.customize(manager));
    }

    @Override
    public void configure(
            Object configurer,
            ConcurrentKafkaListenerContainerFactory<Object, Object> factory,
            ConsumerFactory<Object, Object> consumers) {
        ((ConcurrentKafkaListenerContainerFactoryConfigurer) configurer).configure(factory, consumers);
    }

    @Override
    public Object configurerThat(
            BiConsumer<ConcurrentKafkaListenerContainerFactory<Object, Object>, ConsumerFactory<Object, Object>>
                    action) {
        return new ConcurrentKafkaListenerContainerFactoryConfigurer() {
            @Override
            public void configure(
                    ConcurrentKafkaListenerContainerFactory<Object, Object> factory,
                    ConsumerFactory<Object, Object> consumers) {
                action.accept(factory, consumers);
            }
        };
    }

    @Override
    public void backOff(Object properties, RetryTopicConfigurationBuilder retries) {
        KafkaProperties.Retry.Topic.Backoff backoff =
                ((KafkaProperties) properties).getRetry().getTopic().getBackoff();
        if (backoff.getDelay().toMillis() <= 0) {
            retries.noBackoff();
            return;
        }
        retries.customBackoff((SleepingBackOffPolicy<?>) BackOffPolicyBuilder.newBuilder()
                .delay(backoff.getDelay().toMillis())
                .maxDelay(backoff.getMaxDelay().toMillis())
                .multiplier(backoff.getMultiplier())
                .random(backoff.isRandom())
                .build());
    }

    @Override
    public JsonMapper jsonMapper(ApplicationContext context) {
        return Jackson2Check.mapperFor(context);
    }

    @Configuration(proxyBeanMethods = false)
    @EnableConfigurationProperties(KafkaProperties.class)
    static final class Beans {}

    record Indicator(HealthCheck check) implements HealthIndicator {
        @Override
        public Health health() {
            HealthReport report = check.health();
            return Health.status(report.status().name())
                    .withDetails(report.details())
                    .build();
        }
    }
}
