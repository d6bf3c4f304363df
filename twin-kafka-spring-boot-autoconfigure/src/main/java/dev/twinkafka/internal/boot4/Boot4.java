package dev.twinkafka.internal.boot4;

import dev.twinkafka.internal.actuate.HealthCheck;
import dev.twinkafka.internal.actuate.HealthReport;
import dev.twinkafka.internal.environment.BootLine;
import java.util.Map;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.boot.health.contributor.Health;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.boot.kafka.autoconfigure.ConcurrentKafkaListenerContainerFactoryConfigurer;
import org.springframework.boot.kafka.autoconfigure.DefaultKafkaConsumerFactoryCustomizer;
import org.springframework.boot.kafka.autoconfigure.DefaultKafkaProducerFactoryCustomizer;
import org.springframework.boot.kafka.autoconfigure.KafkaConnectionDetails;
import org.springframework.boot.kafka.autoconfigure.KafkaProperties;
import org.springframework.boot.kafka.autoconfigure.SslBundleSslEngineFactory;
import org.springframework.boot.transaction.autoconfigure.TransactionManagerCustomizers;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.retry.RetryPolicy;
import org.springframework.kafka.config.ConcurrentKafkaListenerContainerFactory;
import org.springframework.kafka.core.ConsumerFactory;
import org.springframework.kafka.core.DefaultKafkaConsumerFactory;
import org.springframework.kafka.core.DefaultKafkaProducerFactory;
import org.springframework.kafka.retrytopic.RetryTopicConfigurationBuilder;
import org.springframework.kafka.transaction.KafkaTransactionManager;
import org.springframework.util.ClassUtils;
import tools.jackson.databind.json.JsonMapper;

/** Spring Boot 4.0 to 4.2. */
public final class Boot4 implements BootLine {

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
                        "org.springframework.boot.health.contributor.HealthIndicator",
                        getClass().getClassLoader())
                ? Indicator.class
                : null;
    }

    /** The builder that replaces these methods came with 4.2. */
    @Override
    @SuppressWarnings("removal")
    public Map<String, Object> settings(Object properties, Client client) {
        KafkaProperties kafka = (KafkaProperties) properties;
        return switch (client) {
            case PRODUCER -> kafka.buildProducerProperties();
            case CONSUMER -> kafka.buildConsumerProperties();
            case ADMIN -> kafka.buildAdminProperties();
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
        RetryPolicy.Builder policy = RetryPolicy.builder()
                .maxRetries(Long.MAX_VALUE)
                .delay(backoff.getDelay())
                .multiplier(backoff.getMultiplier())
                .jitter(backoff.getJitter());
        if (!backoff.getMaxDelay().isZero()) {
            policy.maxDelay(backoff.getMaxDelay());
        }
        retries.customBackoff(policy.build().getBackOff());
    }

    @Override
    public JsonMapper jsonMapper(ApplicationContext context) {
        return JsonMapper.shared();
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
