package dev.twinkafka.internal.environment;

import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.BeanUtils;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.boot.SpringBootVersion;
import org.springframework.boot.ssl.SslBundle;
import org.springframework.context.ApplicationContext;
import org.springframework.kafka.config.ConcurrentKafkaListenerContainerFactory;
import org.springframework.kafka.core.ConsumerFactory;
import org.springframework.kafka.core.DefaultKafkaConsumerFactory;
import org.springframework.kafka.core.DefaultKafkaProducerFactory;
import org.springframework.kafka.retrytopic.RetryTopicConfigurationBuilder;
import org.springframework.kafka.transaction.KafkaTransactionManager;
import org.springframework.util.ClassUtils;
import tools.jackson.databind.json.JsonMapper;

/**
 * The classes that Spring Boot 3.5 and 4 keep in different packages. Only the two implementations may name them, so
 * everywhere else such an object is an {@code Object}, or a {@link BootProperties}.
 */
public interface BootLine {

    String BOOT_3 = "dev.twinkafka.internal.boot3.Boot3";
    String BOOT_4 = "dev.twinkafka.internal.boot4.Boot4";

    BootLine CURRENT = (BootLine) BeanUtils.instantiateClass(ClassUtils.resolveClassName(
            SpringBootVersion.getVersion().startsWith("3.") ? BOOT_3 : BOOT_4, BootLine.class.getClassLoader()));

    /** Boot's classes for Kafka. */
    record Types(
            Class<?> properties,
            Class<?> connectionDetails,
            Class<?> producerCustomizer,
            Class<?> consumerCustomizer,
            Class<?> listenerConfigurer,
            Class<?> sslEngineFactory) {}

    /** What a service connection gives one client. */
    record Connection(
            List<String> servers,
            @Nullable String protocol,
            @Nullable SslBundle bundle) {}

    enum Client {
        PRODUCER,
        CONSUMER,
        ADMIN
    }

    Types types();

    /** Declares Boot's properties bean, even where Boot's own Kafka auto-configuration is excluded. */
    Class<?> configuration();

    /** Boot's health indicator around a health check, which its constructor takes. Null without the actuator. */
    @Nullable
    Class<?> healthIndicator();

    Map<String, Object> settings(Object properties, Client client);

    Connection connection(Object details, Client client);

    void customize(Object customizer, DefaultKafkaProducerFactory<?, ?> factory);

    void customize(Object customizer, DefaultKafkaConsumerFactory<?, ?> factory);

    void customize(BeanFactory customizers, KafkaTransactionManager<?, ?> manager);

    void configure(
            Object configurer,
            ConcurrentKafkaListenerContainerFactory<Object, Object> factory,
            ConsumerFactory<Object, Object> consumers);

    /** One of Boot's listener configurers, which does only this. */
    Object configurerThat(
            BiConsumer<ConcurrentKafkaListenerContainerFactory<Object, Object>, ConsumerFactory<Object, Object>>
                    action);

    /** For handlers and publishers, in an application that has no mapper of Jackson 3. */
    JsonMapper jsonMapper(ApplicationContext context);

    /** Applies {@code retry.topic.backoff}. */
    void backOff(Object properties, RetryTopicConfigurationBuilder retries);
}
