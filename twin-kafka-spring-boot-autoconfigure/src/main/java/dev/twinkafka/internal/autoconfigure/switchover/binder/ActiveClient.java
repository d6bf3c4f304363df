package dev.twinkafka.internal.autoconfigure.switchover.binder;

import dev.twinkafka.internal.cluster.settings.ClientRole;
import dev.twinkafka.internal.factories.ClusterAdmin;
import dev.twinkafka.internal.factories.KafkaCluster;
import dev.twinkafka.internal.support.Threads;
import dev.twinkafka.internal.switchover.clients.FollowingClients;
import dev.twinkafka.internal.switchover.protocol.InstanceState;
import java.util.Map;
import java.util.function.Function;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.apache.kafka.clients.admin.AdminClient;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.utils.Utils;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.framework.ProxyFactory;
import org.springframework.aop.support.AopUtils;
import org.springframework.kafka.core.ConsumerFactory;
import org.springframework.kafka.core.DefaultKafkaConsumerFactory;

/**
 * Stands for a client that a binder keeps for its health or metrics, and passes each call to one of the active cluster.
 * Such a client reads and writes no record, so a move need not wait for it.
 */
final class ActiveClient implements MethodInterceptor {

    private final FollowingClients clients;
    private final Function<Boolean, AutoCloseable> factory;
    private @Nullable AutoCloseable real;
    private boolean onStandby;

    private ActiveClient(FollowingClients clients, Function<Boolean, AutoCloseable> factory) {
        this.clients = clients;
        this.factory = factory;
    }

    static AdminClient admin(FollowingClients clients, ClusterAdmin admin) {
        return new ActiveClient(clients, onStandby -> AdminClient.create(admin.getConfigurationProperties()))
                .as(AdminClient.class);
    }

    static ConsumerFactory<Object, Object> consumers(FollowingClients clients, Map<String, Object> settings) {
        return new DefaultKafkaConsumerFactory<>(settings) {
            @Override
            @SuppressWarnings("unchecked")
            protected Consumer<Object, Object> createKafkaConsumer(Map<String, Object> own) {
                return new ActiveClient(
                                clients,
                                onStandby -> super.createKafkaConsumer(((KafkaCluster) clients.cluster(onStandby))
                                        .resolveGroupProtocol(clients.settings(own, ClientRole.CONSUMER, onStandby))))
                        .as(Consumer.class);
            }

            /** With the primary's address it would be taken for a factory that stays there. */
            @Override
            public Map<String, Object> getConfigurationProperties() {
                return Map.of();
            }
        };
    }

    private <T> T as(Class<T> type) {
        ProxyFactory proxy = new ProxyFactory();
        proxy.setTargetClass(type);
        proxy.setProxyTargetClass(true);
        proxy.addAdvice(this);
        return type.cast(proxy.getProxy(ActiveClient.class.getClassLoader()));
    }

    @Override
    public @Nullable Object invoke(MethodInvocation call) throws Throwable {
        if (call.getMethod().getDeclaringClass() == Object.class) {
            return call.getMethod().invoke(this, call.getArguments());
        }
        synchronized (this) {
            AutoCloseable target = call.getMethod().getName().equals("close") ? real : current();
            return target == null
                    ? null
                    : AopUtils.invokeJoinpointUsingReflection(target, call.getMethod(), call.getArguments());
        }
    }

    private AutoCloseable current() {
        InstanceState state = clients.gate().state();
        if (state.active() == null) {
            throw new KafkaException(Provisioning.UNKNOWN);
        }
        AutoCloseable left = real;
        if (left != null && onStandby == state.onStandby()) {
            return left;
        }
        AutoCloseable made = factory.apply(state.onStandby());
        real = made;
        onStandby = state.onStandby();
        if (left != null) {
            // Its cluster may be dead.
            Threads.daemons("twin-kafka-switchover-close-")
                    .newThread(() -> Utils.closeQuietly(left, "the binder's client of the other cluster"))
                    .start();
        }
        return made;
    }
}
