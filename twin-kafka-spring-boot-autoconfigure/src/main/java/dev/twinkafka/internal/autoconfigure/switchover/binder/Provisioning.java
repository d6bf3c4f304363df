package dev.twinkafka.internal.autoconfigure.switchover.binder;

import dev.twinkafka.internal.cluster.settings.Addresses;
import dev.twinkafka.internal.factories.ClusterAdmin;
import dev.twinkafka.internal.switchover.clients.Gate;
import dev.twinkafka.switchover.Switchover;
import java.util.AbstractMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.apache.kafka.common.KafkaException;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;
import org.springframework.aop.framework.ProxyFactory;
import org.springframework.cloud.stream.binder.ExtendedConsumerProperties;
import org.springframework.cloud.stream.binder.kafka.properties.KafkaConsumerProperties;
import org.springframework.cloud.stream.binder.kafka.provisioning.KafkaTopicProvisioner;
import org.springframework.cloud.stream.provisioning.ProducerDestination;
import org.springframework.util.StringUtils;

/**
 * Has a binder create its topics on the active cluster, and notes those that it is going to write. It is a proxy, since
 * the provisioner's constructors differ with the version of Spring Boot.
 */
record Provisioning(FollowingBindings bindings, boolean ofStreams, boolean resolvesDeadLetters)
        implements MethodInterceptor {

    static final String UNKNOWN = "The switchover's control topic does not say which cluster is active";

    /** Returns an admin with the binder's settings, unless the binder stays where it is. */
    static Optional<ClusterAdmin> follow(
            Hook hook, Object binder, FollowingBindings bindings, boolean resolvesDeadLetters) {
        KafkaTopicProvisioner provisioner = hook.of(binder);
        Optional<ClusterAdmin> following = bindings.adminFor(provisioner.getAdminClientProperties());
        following.ifPresentOrElse(
                admin -> {
                    Hook.ADMIN_SETTINGS.set(
                            provisioner,
                            activeSettings(admin, bindings.clients().gate()));
                    ProxyFactory proxy = new ProxyFactory(provisioner);
                    proxy.setProxyTargetClass(true);
                    proxy.addAdvice(new Provisioning(bindings, hook != Hook.PROVISIONER, resolvesDeadLetters));
                    hook.set(binder, proxy.getProxy(Provisioning.class.getClassLoader()));
                },
                () -> LoggerFactory.getLogger(Switchover.class)
                        .warn(
                                "The Cloud Stream binder with the brokers {} does not move, since those are not the primary's",
                                Addresses.in(provisioner.getAdminClientProperties())));
        return following;
    }

    /** Kafka copies them once for each client. */
    private static Map<String, Object> activeSettings(ClusterAdmin admin, Gate gate) {
        return new AbstractMap<>() {
            @Override
            public Set<Map.Entry<String, Object>> entrySet() {
                if (gate.state().active() == null) {
                    gate.awaitListening();
                }
                if (gate.state().active() == null) {
                    throw new KafkaException(UNKNOWN);
                }
                return admin.getConfigurationProperties().entrySet();
            }
        };
    }

    @Override
    public @Nullable Object invoke(MethodInvocation call) throws Throwable {
        Object result;
        boolean input = call.getMethod().getName().equals("provisionConsumerDestination");
        @Nullable Object[] arguments = call.getArguments();
        try {
            result = call.proceed();
        } catch (RuntimeException e) {
            if (ofStreams) {
                // Cloud Stream retries any other kind later, and the topology would meanwhile run without this output.
                throw new IllegalStateException("Kafka Streams cannot start without its binding of " + arguments[0], e);
            }
            throw e;
        }
        if (result instanceof ProducerDestination output) {
            bindings.clients().noteWritten(output.getName());
        } else if (input
                && !resolvesDeadLetters
                && arguments[2] instanceof ExtendedConsumerProperties<?> properties
                && properties.getExtension() instanceof KafkaConsumerProperties kafka
                && kafka.isEnableDlq()) {
            for (String topic : String.valueOf(arguments[0]).split(",")) {
                bindings.clients()
                        .noteWritten(
                                StringUtils.hasText(kafka.getDlqName())
                                        ? kafka.getDlqName()
                                        : "error." + topic.strip() + "." + arguments[1]);
            }
        }
        return result;
    }
}
