package dev.twinkafka.internal.autoconfigure.route;

import dev.twinkafka.internal.route.Route;
import dev.twinkafka.internal.runtime.BridgeEngine;
import dev.twinkafka.internal.runtime.BridgeServices;
import java.util.List;
import java.util.function.Supplier;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.context.SmartLifecycle;
import org.springframework.kafka.listener.AbstractMessageListenerContainer;

/** The routes as a bean, which starts and stops with the application. */
public final class ManagedBridges extends BridgeEngine implements SmartLifecycle, SmartInitializingSingleton {

    private final boolean autoStartup;

    public ManagedBridges(Supplier<List<Route>> declared, Supplier<BridgeServices> services, boolean autoStartup) {
        super(declared, services);
        this.autoStartup = autoStartup;
    }

    @Override
    public void afterSingletonsInstantiated() {
        declare();
    }

    @Override
    public boolean isAutoStartup() {
        return autoStartup;
    }

    /** With Spring's listener containers: after what handlers may use has started, and before it stops. */
    @Override
    public int getPhase() {
        return AbstractMessageListenerContainer.DEFAULT_PHASE;
    }
}
