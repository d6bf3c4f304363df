package dev.twinkafka.internal.autoconfigure.cluster;

import java.util.stream.Stream;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.context.SmartLifecycle;
import org.springframework.kafka.config.AbstractKafkaListenerContainerFactory;
import org.springframework.kafka.config.KafkaListenerEndpointRegistry;
import org.springframework.kafka.listener.MessageListenerContainer;

/** What must happen once every listener has its container, and before any starts. */
public final class BeforeListenersStart implements SmartLifecycle {

    private final ListableBeanFactory beans;
    private final ClusterIsolationPostProcessor isolation;
    private volatile boolean done;

    public BeforeListenersStart(ListableBeanFactory beans, ClusterIsolationPostProcessor isolation) {
        this.beans = beans;
        this.isolation = isolation;
    }

    @Override
    public void start() {
        // Before Spring Kafka 4.2 the admin is set by the factory's one customizer, which the application may have
        // replaced.
        for (String name : beans.getBeanNamesForType(AbstractKafkaListenerContainerFactory.class, false, false)) {
            isolation.giveListenerAnAdmin(beans.getBean(name), name);
        }
        Stream.concat(
                        beans.getBeansOfType(KafkaListenerEndpointRegistry.class, false, false).values().stream()
                                .flatMap(registry -> registry.getListenerContainers().stream()),
                        beans.getBeansOfType(MessageListenerContainer.class, false, false).values().stream())
                .forEach(container -> {
                    isolation.giveListenerAnAdmin(container, "");
                    DisabledClientCheck.check(container);
                    beans.getBean(ClusterWiring.class).mixedClusters().requireErrorHandler(container);
                });
        done = true;
    }

    @Override
    public void stop() {
        done = false;
    }

    @Override
    public boolean isRunning() {
        return done;
    }

    @Override
    public int getPhase() {
        return Integer.MIN_VALUE;
    }
}
