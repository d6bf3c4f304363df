package dev.twinkafka.internal.autoconfigure.cluster;

import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.context.ApplicationListener;
import org.springframework.context.SmartLifecycle;
import org.springframework.context.event.ContextRefreshedEvent;
import org.springframework.kafka.config.AbstractKafkaListenerContainerFactory;

/** What must happen once every listener has its container, and before any starts. */
public final class BeforeListenersStart implements SmartLifecycle, ApplicationListener<ContextRefreshedEvent> {

    private final ListableBeanFactory beans;
    private final ClusterIsolationPostProcessor isolation;
    private volatile boolean done;
    private @Nullable RetiredBeans retired;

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
        RetiredBeans.containers(beans).forEach(container -> {
            isolation.giveListenerAnAdmin(container, "");
            DisabledClientCheck.check(container);
            beans.getBean(ClusterWiring.class).mixedClusters().requireErrorHandler(container);
        });
        if (retired == null) {
            retired = new RetiredBeans(beans, beans.getBean(ClusterWiring.class));
            retired.start();
        }
        done = true;
    }

    @Override
    public void onApplicationEvent(ContextRefreshedEvent event) {
        Optional.ofNullable(retired).ifPresent(RetiredBeans::listenersStarted);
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
