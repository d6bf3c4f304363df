package dev.twinkafka.autoconfigure;

import dev.twinkafka.internal.autoconfigure.switchover.FollowingBeansPostProcessor;
import dev.twinkafka.internal.autoconfigure.switchover.FollowingContainers;
import dev.twinkafka.internal.autoconfigure.switchover.SwitchoverKeys;
import dev.twinkafka.internal.autoconfigure.switchover.binder.BinderPostProcessor;
import dev.twinkafka.internal.autoconfigure.switchover.binder.FollowingBindings;
import dev.twinkafka.internal.support.KafkaLine;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.cloud.stream.binder.DefaultBinderFactory;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Conditional;

/** Has Spring Cloud Stream's Kafka binders follow the active cluster, once {@code twin-kafka.switchover.name} is set. */
@AutoConfiguration(after = SwitchoverAutoConfiguration.class)
@ConditionalOnClass(name = "org.springframework.cloud.stream.binder.kafka.provisioning.KafkaTopicProvisioner")
@Conditional(SwitchoverKeys.class)
public final class CloudStreamAutoConfiguration {

    @Bean
    static BinderPostProcessor twinKafkaBinderPostProcessor(ApplicationContext context) {
        if (!KafkaLine.KAFKA_4) {
            throw FollowingBeansPostProcessor.refusal(
                    "Spring Cloud Stream",
                    "its binders move only on Spring Boot 4",
                    "Upgrade Spring Boot, or unset twin-kafka.switchover.name and move it with a restart.");
        }
        return new BinderPostProcessor(context);
    }

    @Bean
    FollowingBindings twinKafkaFollowingBindings(
            ConfigurableListableBeanFactory beans, FollowingContainers containers) {
        return new FollowingBindings(beans, containers);
    }

    @Bean
    DefaultBinderFactory.Listener twinKafkaBinderCheck() {
        return BinderPostProcessor::requireIn;
    }
}
