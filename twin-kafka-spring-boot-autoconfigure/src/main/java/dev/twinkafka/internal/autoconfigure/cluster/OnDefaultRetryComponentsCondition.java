package dev.twinkafka.internal.autoconfigure.cluster;

import java.util.Objects;
import java.util.stream.Stream;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.context.annotation.Condition;
import org.springframework.context.annotation.ConditionContext;
import org.springframework.core.type.AnnotatedTypeMetadata;
import org.springframework.kafka.retrytopic.RetryTopicConfigurationSupport;
import org.springframework.util.ReflectionUtils;

/**
 * Matches unless the application overrides {@code createComponentFactory()}. Spring Kafka prefers any factory bean to
 * that override, so ours must not exist beside it.
 */
public final class OnDefaultRetryComponentsCondition implements Condition {

    @Override
    public boolean matches(ConditionContext context, AnnotatedTypeMetadata metadata) {
        ConfigurableListableBeanFactory beans = Objects.requireNonNull(context.getBeanFactory());
        return Stream.of(beans.getBeanNamesForType(RetryTopicConfigurationSupport.class, true, false))
                .flatMap(name -> Stream.ofNullable(beans.getType(name, false)))
                .flatMap(type -> Stream.ofNullable(ReflectionUtils.findMethod(type, "createComponentFactory")))
                .allMatch(method -> method.getDeclaringClass() == RetryTopicConfigurationSupport.class);
    }
}
