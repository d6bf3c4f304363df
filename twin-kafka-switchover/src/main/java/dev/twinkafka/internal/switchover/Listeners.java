package dev.twinkafka.internal.switchover;

import dev.twinkafka.internal.cluster.admin.AdminCalls;
import dev.twinkafka.internal.support.Lazy;
import dev.twinkafka.internal.support.Printable;
import dev.twinkafka.internal.support.Threads;
import dev.twinkafka.internal.switchover.clients.FollowingClients;
import dev.twinkafka.internal.switchover.clients.FollowingConsumer;
import dev.twinkafka.internal.switchover.clients.ListenerContainer;
import dev.twinkafka.internal.switchover.clients.ListenerLoop;
import dev.twinkafka.internal.switchover.protocol.Uses;
import dev.twinkafka.switchover.Switchover;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The listener containers that follow the active cluster: what they read, whether they can rest, and their restart after a move. */
final class Listeners {

    private static final Logger LOG = LoggerFactory.getLogger(Switchover.class);

    private final Containers containers;

    private final FollowingClients clients;
    private final BooleanSupplier running;

    /** Each with the time of its stop. */
    private final Map<ListenerContainer, Long> stopped = new ConcurrentHashMap<>();

    private final Map<ListenerContainer, String> failures = new ConcurrentHashMap<>();

    /** A container of a pattern forgets its topics as it stops. */
    private final Map<String, Set<String>> topicsByGroup = new HashMap<>();

    private @Nullable Thread keepingAlive;

    /** @param running whether the application is not closing */
    Listeners(Containers containers, FollowingClients clients, BooleanSupplier running) {
        this.running = running;
        this.containers = containers;
        this.clients = clients;
    }

    /** Whether or not their listeners run. */
    synchronized Map<String, Uses.Group> groups() {
        Map<String, Uses.Group> groups = new TreeMap<>();
        for (ListenerContainer container : containers.following()) {
            Set<String> topics = topicsOf(container);
            topics.addAll(container.topics());
            groups.merge(
                    container.group(),
                    new Uses.Group(Set.copyOf(topics), Set.of(), container.isRunning(), container.readsFromBeginning()),
                    Uses.Group::and);
        }
        for (FollowingConsumer consumer : clients.consumers()) {
            consumer.memberId()
                    .ifPresent(id -> groups.computeIfPresent(
                            consumer.group(),
                            (key, group) -> group.and(new Uses.Group(Set.of(), Set.of(id), true, false))));
        }
        return groups;
    }

    /** A pattern's listener that is stopped, or has been assigned nothing, still has a place in each topic that matches. */
    void matchPatterns(Supplier<AdminCalls> admin) {
        Supplier<Set<String>> all = new Lazy<>(() -> admin.get().topicNames());
        for (ListenerContainer container : containers.following()) {
            Pattern pattern = container.pattern().orElse(null);
            if (pattern != null) {
                List<String> matched =
                        all.get().stream().filter(pattern.asMatchPredicate()).toList();
                synchronized (this) {
                    topicsOf(container).addAll(matched);
                }
            }
        }
    }

    private Set<String> topicsOf(ListenerContainer container) {
        return topicsByGroup.computeIfAbsent(container.group(), key -> new TreeSet<>());
    }

    /** What no waiting would cure. */
    List<String> obstacles(Duration timeout) {
        Set<String> found = new TreeSet<>(containers.obstacles());
        for (FollowingConsumer consumer : clients.consumers()) {
            if (!consumer.inContainer()) {
                found.add(
                        "A consumer " + groupOf(consumer)
                                + " is open outside any listener container, so it cannot be stopped. Close it, or use a container.");
            } else if (consumer.seeksWhenAssigned()) {
                found.add(nameOf(consumer) + " " + Containers.SEEKS + ".");
            }
            consumer.slowerThan(timeout).ifPresent(why -> found.add(tooSlow(consumer, why)));
        }
        return List.copyOf(found);
    }

    /** Those that still have something in hand from before some time, and so could not have rested since. */
    List<String> unfinishedSince(long time) {
        return clients.consumers().stream()
                .filter(FollowingConsumer::inContainer)
                .flatMap(consumer -> consumer.unfinishedSince(time).map(why -> tooSlow(consumer, why)).stream())
                .distinct()
                .toList();
    }

    /** Those that have not yet finished and committed for a move. */
    List<String> notRestingIn(String move) {
        return clients.consumers().stream()
                .filter(consumer -> !consumer.restsIn(move))
                .map(consumer -> consumer.unfinishedSince(System.nanoTime())
                        .map(why -> tooSlow(consumer, why))
                        .or(() -> consumer.commitFailure()
                                .map(why -> nameOf(consumer) + " could not commit its last offsets: " + why))
                        .orElse(nameOf(consumer) + " has not polled again."))
                .distinct()
                .toList();
    }

    private static String tooSlow(FollowingConsumer consumer, String why) {
        return consumer.loop().isEmpty()
                ? "A consumer " + groupOf(consumer)
                        + " is in a container that is no bean and was made by no factory bean, so it cannot be restarted. Make it a bean."
                : nameOf(consumer) + " would not finish in time: " + why
                        + ". Let it finish and acknowledge, give it smaller polls, or raise twin-kafka.switchover.timeout.";
    }

    private static String nameOf(FollowingConsumer consumer) {
        return "The listener "
                + consumer.loop()
                        .map(loop -> Printable.quoted(loop.container().id()) + " ")
                        .orElse("")
                + groupOf(consumer);
    }

    private static String groupOf(FollowingConsumer consumer) {
        return consumer.group().isEmpty() ? "with no group" : "of the group " + Printable.quoted(consumer.group());
    }

    /** Stops each running container whose consumers are cut off, and starts it again once they have gone. */
    void restart() {
        Set<ListenerContainer> leaving = new HashSet<>();
        clients.consumers().stream()
                .filter(FollowingConsumer::isAbandoned)
                .flatMap(consumer -> consumer.loop().stream())
                .forEach(loop -> {
                    leaving.add(loop.container());
                    if (loop.isRunning()) {
                        stopped.put(loop.container(), System.nanoTime());
                        keepJvmAlive();
                        loop.container().stop();
                    }
                });
        stopped.forEach((container, since) -> {
            // After a forced move one thread may hang. A concurrent container starts new ones beside it.
            boolean waitedEnough = container
                    .restartsAfter()
                    .filter(wait -> System.nanoTime() - since >= wait.toNanos())
                    .isPresent();
            if (!leaving.contains(container) || waitedEnough) {
                start(container);
            }
        });
    }

    /** In an application with no web server, the listeners' threads may be the only ones that do. */
    private void keepJvmAlive() {
        Thread before = keepingAlive;
        keepingAlive = Threads.startKeepingAlive("twin-kafka-switchover-restart", () -> {
            while (!stopped.isEmpty()
                    && running.getAsBoolean()
                    && !Thread.currentThread().isInterrupted()) {
                LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(100));
            }
        });
        Optional.ofNullable(before).ifPresent(Thread::interrupt);
    }

    private void start(ListenerContainer container) {
        try {
            container.start();
            stopped.remove(container);
            failures.remove(container);
        } catch (RuntimeException e) {
            String failure = "The listener " + container.id()
                    + " could not be started again, and is tried each second: " + clients.describe(e);
            if (failures.put(container, failure) == null) {
                LOG.error(failure);
            }
            container.stop();
            LockSupport.parkNanos(TimeUnit.SECONDS.toNanos(1));
        }
    }

    /** The listeners that are yet to run on the active cluster. */
    List<String> notRestarted() {
        return Stream.concat(
                        stopped.keySet().stream(),
                        clients.consumers().stream()
                                .filter(FollowingConsumer::isAbandoned)
                                .flatMap(consumer -> consumer.loop().stream())
                                .filter(ListenerLoop::isRunning)
                                .map(ListenerLoop::container))
                .distinct()
                .map(container -> failures.getOrDefault(
                        container, "The listener " + container.id() + " has yet to leave the old cluster."))
                .toList();
    }
}
