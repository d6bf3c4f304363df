package dev.twinkafka.bridge;

import dev.twinkafka.Internal;
import dev.twinkafka.cluster.PinnedCluster;
import dev.twinkafka.cluster.Side;
import dev.twinkafka.route.Printable;
import dev.twinkafka.route.Route;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.Objects;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.apache.kafka.common.KafkaException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.context.SmartLifecycle;
import org.springframework.kafka.listener.AbstractMessageListenerContainer;

/** Starts and stops every route with the application. */
@Internal
public final class BridgeEngine implements Bridges, SmartLifecycle, SmartInitializingSingleton {

    private static final Logger LOG = LoggerFactory.getLogger(Bridges.class);

    private final Supplier<List<Route>> declared;

    private final Supplier<BridgeServices> services;

    private final boolean autoStartup;

    private volatile Map<String, ManagedRoute> routes = Map.of();

    private volatile boolean running;

    /** Both suppliers are asked once all singletons exist, since any bean may declare a bridge or inject this one. */
    public BridgeEngine(Supplier<List<Route>> declared, Supplier<BridgeServices> services, boolean autoStartup) {
        this.declared = declared;
        this.services = services;
        this.autoStartup = autoStartup;
    }

    @Override
    public void afterSingletonsInstantiated() {
        Map<String, ManagedRoute> byId = new TreeMap<>();
        List<Route> all = declared.get();
        if (!all.isEmpty()) {
            NativeLz4.load();
            BridgeServices shared = services.get();
            IdlePace idlePace = IdlePace.forRoutes(all.size());
            all.forEach(route -> byId.put(route.id(), new ManagedRoute(route, shared, idlePace)));
        }
        routes = byId;
    }

    public List<Route> routes() {
        return routes.values().stream().map(ManagedRoute::route).toList();
    }

    /**
     * Brings target topics and synced groups up to date now, for a run that is about to end.
     *
     * @throws org.apache.kafka.common.KafkaException if a cluster does not allow it
     */
    public Finish finishUp(String id) {
        RouteRun run = find(id).run();
        if (run == null) {
            throw new KafkaException("Route " + id + " was stopped");
        }
        return run.finishUp();
    }

    @Override
    public List<RouteStatus> statuses() {
        return routes.values().stream().map(ManagedRoute::status).toList();
    }

    @Override
    public RouteStatus status(String id) {
        return find(id).status();
    }

    @Override
    public void pause(String id) {
        find(id).paused(true);
        LOG.info("Route {} is paused", id);
    }

    @Override
    public void resume(String id) {
        find(id).paused(false);
        LOG.info("Route {} is resumed", id);
    }

    @Override
    public CompletableFuture<Long> replay(String id) {
        ManagedRoute managed = find(id);
        String topic = managed.route().failures().deadLetterTopic();
        RouteRun run = managed.run();
        if (topic == null || run == null) {
            throw new IllegalStateException("Route " + id + (topic == null ? " has no dlq-topic" : " is not started")
                    + ", so there is nothing to replay");
        }
        return run.replay(topic);
    }

    private ManagedRoute find(String id) {
        ManagedRoute route = routes.get(id);
        if (route == null) {
            throw new NoSuchElementException(
                    "There is no route " + Printable.quoted(id) + "; there are " + routes.keySet());
        }
        return route;
    }

    private List<RouteRun> runs() {
        return routes.values().stream()
                .map(ManagedRoute::run)
                .filter(Objects::nonNull)
                .toList();
    }

    @Override
    public synchronized void start() {
        if (!running) {
            running = true;
            Map<Side, PinnedCluster> clusters = new EnumMap<>(Side.class);
            for (Side side : routes.isEmpty() ? List.<Side>of() : List.of(Side.values())) {
                clusters.put(side, new PinnedCluster(services.get().clusters().get(side)));
            }
            routes.values().forEach(route -> route.start(clusters));
        }
    }

    @Override
    public synchronized void stop() {
        List<RouteRun> runs = runs();
        runs.forEach(RouteRun::requestStop);
        runs.forEach(RouteRun::awaitStop);
        routes.values().forEach(ManagedRoute::stopped);
        running = false;
    }

    @Override
    public boolean isRunning() {
        return running;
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
