package dev.twinkafka.internal.autoconfigure.switchover.binder;

import dev.twinkafka.internal.autoconfigure.switchover.FollowingBeansPostProcessor;
import java.util.List;
import java.util.stream.Stream;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.cloud.stream.binder.BinderType;
import org.springframework.cloud.stream.binder.BinderTypeRegistry;
import org.springframework.cloud.stream.binder.kafka.provisioning.KafkaTopicProvisioner;
import org.springframework.context.ApplicationContext;
import org.springframework.kafka.core.ConsumerFactory;
import org.springframework.util.ObjectUtils;

/**
 * Has a binder, its health and its metrics follow as they are made. Each binder has a context of its own, which inherits
 * no post-processor, so this class is added to the configuration of every kind of binder.
 */
public final class BinderPostProcessor implements BeanPostProcessor {

    /** How a binder with its own environment, which has no parent, knows the application. */
    private static final String APPLICATION = "outerContext";

    private final ApplicationContext context;

    public BinderPostProcessor(ApplicationContext context) {
        this.context = context;
    }

    /** One whose context was generated ahead of time has not. */
    public static void requireIn(String binder, ApplicationContext context) {
        if (context.getBeanNamesForType(KafkaTopicProvisioner.class).length > 0
                && context.getBeanNamesForType(BinderPostProcessor.class).length == 0) {
            throw FollowingBeansPostProcessor.refusal(
                    binder,
                    "the binder's context was built ahead of time",
                    "Run the application without Spring's AOT mode, or unset twin-kafka.switchover.name.");
        }
    }

    private FollowingBindings bindings() {
        return (context.containsLocalBean(APPLICATION)
                        ? context.getBean(APPLICATION, ApplicationContext.class)
                        : context)
                .getBean(FollowingBindings.class);
    }

    /** Before a binder makes its transaction manager. */
    @Override
    public Object postProcessBeforeInitialization(Object bean, String name) {
        if (bean instanceof BinderTypeRegistry registry) {
            registry.getAll().values().forEach(BinderPostProcessor::joinContextOf);
        } else if (Hook.PROVISIONER.isIn(bean)) {
            return FollowingBinder.inPlaceOf(bean, bindings());
        } else if (Hook.HEALTH_CONSUMERS.isIn(bean)) {
            followConsumers(Hook.HEALTH_CONSUMERS, bean);
        } else if (Hook.LAG_CONSUMERS.isIn(bean)) {
            Hook.MAKE_LAG_CONSUMERS.call(bean);
            followConsumers(Hook.LAG_CONSUMERS, bean);
        } else if (Hook.HEALTH_ADMIN.isIn(bean)) {
            bindings()
                    .adminFor(Hook.HEALTH_ADMIN_SETTINGS.of(bean))
                    .ifPresent(admin -> Hook.HEALTH_ADMIN.set(
                            bean, ActiveClient.admin(bindings().clients(), admin)));
        } else {
            Stream.of(Hook.STREAM_PROVISIONER, Hook.TABLE_PROVISIONER, Hook.GLOBAL_TABLE_PROVISIONER)
                    .filter(hook -> hook.isIn(bean))
                    .forEach(hook -> Provisioning.follow(
                            hook, bean, bindings(), bindings().hasDeadLetterResolver()));
        }
        return bean;
    }

    private static void joinContextOf(BinderType type) {
        if (!List.of(type.getConfigurationClasses()).contains(BinderPostProcessor.class)) {
            Hook.CONFIGURATIONS.set(
                    type, ObjectUtils.addObjectToArray(type.getConfigurationClasses(), BinderPostProcessor.class));
        }
    }

    private void followConsumers(Hook hook, Object bean) {
        ConsumerFactory<?, ?> own = hook.of(bean);
        if (bindings().follows(own.getConfigurationProperties())) {
            hook.set(bean, ActiveClient.consumers(bindings().clients(), own.getConfigurationProperties()));
        }
    }
}
