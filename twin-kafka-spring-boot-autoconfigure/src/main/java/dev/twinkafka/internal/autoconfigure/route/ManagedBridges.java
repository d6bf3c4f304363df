package dev.twinkafka.internal.autoconfigure.route;

import dev.twinkafka.internal.cluster.Clusters;
import dev.twinkafka.internal.factories.RetirementWatch;
import dev.twinkafka.internal.route.Route;
import dev.twinkafka.internal.runtime.BridgeEngine;
import dev.twinkafka.internal.runtime.BridgeServices;
import java.util.List;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.context.SmartLifecycle;
import org.springframework.kafka.listener.AbstractMessageListenerContainer;

/** The routes as a bean, which starts and stops with the application. */
public final class ManagedBridges extends BridgeEngine implements SmartLifecycle, SmartInitializingSingleton {

    private final boolean autoStartup;
    private final RetirementWatch retirements;
    private final Predicate<Route> over;
    private volatile boolean declared;

    public ManagedBridges(
            Supplier<List<Route>> routes,
            Supplier<BridgeServices> services,
            Clusters clusters,
            RetirementWatch retirements,
            boolean autoStartup) {
        super(routes, services);
        this.autoStartup = autoStartup;
        this.retirements = retirements;
        this.over = route -> retirements.ends(clusters.get(route.from()), clusters.get(route.to()));
        retirements.wantedAtStartIf(() -> {
            afterSingletonsInstantiated();
            return autoStartup && !declare().isEmpty();
        });
        retirements.onChange(() -> {
            if (declared) {
                passOver(over);
            }
        });
    }

    @Override
    public void afterSingletonsInstantiated() {
        declare().forEach(route -> Stream.of(route.from(), route.to()).forEach(retirements::uses));
        declared = true;
        passOver(over);
    }

    @Override
    public void start() {
        if (!declare().isEmpty()) {
            retirements.learn();
            retirements.keepLooking();
            passOver(over);
        }
        super.start();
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
