package dev.twinkafka.internal.switchover;

import static java.util.Objects.requireNonNullElse;

import dev.twinkafka.internal.support.Printable;
import dev.twinkafka.internal.switchover.clients.FollowingClients;
import dev.twinkafka.switchover.Switchover;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.kafka.common.TopicPartition;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.kafka.listener.ContainerProperties;
import org.springframework.kafka.listener.MessageListenerContainer;

/** The listener containers that follow the active cluster. It starts again exactly those that it stopped. */
public final class Listeners {

    private static final Logger LOG = LoggerFactory.getLogger(Switchover.class);

    private final Supplier<List<MessageListenerContainer>> containers;
    private final FollowingClients clients;
    private final Set<MessageListenerContainer> stopped = ConcurrentHashMap.newKeySet();

    private final Set<MessageListenerContainer> paused = ConcurrentHashMap.newKeySet();
    private final Map<MessageListenerContainer, String> failures = new ConcurrentHashMap<>();

    /** A container of a pattern forgets its topics as it stops. */
    private final Map<String, Set<String>> topicsByGroup = new ConcurrentHashMap<>();

    Listeners(Supplier<List<MessageListenerContainer>> containers, FollowingClients clients) {
        this.containers = containers;
        this.clients = clients;
    }

    /** Each group with its topics, whether or not its listener runs. */
    synchronized Map<String, Set<String>> groups() {
        for (MessageListenerContainer container : containers.get()) {
            ContainerProperties properties = container.getContainerProperties();
            Set<String> topics = new TreeSet<>();
            Stream.ofNullable(properties.getTopics()).flatMap(Stream::of).forEach(topics::add);
            Stream.ofNullable(properties.getTopicPartitions())
                    .flatMap(Stream::of)
                    .forEach(partition -> topics.add(partition.getTopic()));
            if (properties.getTopicPattern() != null) {
                assignedTo(container).forEach(partition -> topics.add(partition.topic()));
            }
            String group = requireNonNullElse(container.getGroupId(), "");
            topics.addAll(topicsByGroup.getOrDefault(group, Set.of()));
            topicsByGroup.put(group, topics);
        }
        return new TreeMap<>(topicsByGroup);
    }

    private static List<TopicPartition> assignedTo(MessageListenerContainer container) {
        return Stream.ofNullable(container.getAssignedPartitions())
                .flatMap(Collection::stream)
                .toList();
    }

    /** Consumers that no container holds, and that a move therefore cannot stop. */
    List<String> strays() {
        Set<String> groups = new TreeSet<>(clients.openGroups());
        containers.get().stream()
                .filter(MessageListenerContainer::isRunning)
                .forEach(container -> groups.remove(container.getGroupId()));
        groups.removeAll(clients.leavingGroups());
        groups.addAll(clients.groupsOutsideContainers());
        return groups.stream()
                .map(
                        group -> "A consumer "
                                + (group.isEmpty() ? "with no group" : "of the group " + Printable.quoted(group))
                                + " is open outside any listener container that is a bean, so it cannot be stopped. Close it, or make its container a bean.")
                .toList();
    }

    /**
     * Pauses the listeners that acknowledge by hand, perhaps on other threads, since a container that has stopped takes no
     * acknowledgement. Returns whether all that they were given is committed.
     */
    boolean awaitAcknowledgements() {
        boolean done = true;
        for (MessageListenerContainer container : containers.get()) {
            ContainerProperties properties = container.getContainerProperties();
            if (container.isRunning()
                    && properties.getAckMode().name().startsWith("MANUAL")
                    && properties.getKafkaAwareTransactionManager() == null) {
                if (!container.isPauseRequested()) {
                    paused.add(container);
                    container.pause();
                }
                done &= container.isContainerPaused() && !clients.awaitsCommits(container.getGroupId());
            }
        }
        return done;
    }

    /** The listeners that a move stopped, and that could not be started again. */
    List<String> failures() {
        return List.copyOf(failures.values());
    }

    /** Asks all that run to stop. Returns whether every consumer has committed and closed. */
    boolean stop() {
        clients.leave();
        for (MessageListenerContainer container : containers.get()) {
            if (container.isRunning()) {
                stopped.add(container);
                container.stop(() -> {});
            }
        }
        return clients.openGroups().isEmpty();
    }

    /** Starts each container whose old consumers have gone, and leaves the others for the next call. */
    void restart() {
        paused.forEach(MessageListenerContainer::resume);
        paused.clear();
        Set<String> leaving = clients.leavingGroups();
        for (MessageListenerContainer container : stopped) {
            if (!leaving.contains(container.getGroupId())) {
                try {
                    container.start();
                    stopped.remove(container);
                    failures.remove(container);
                } catch (RuntimeException e) {
                    String failure = "The listener " + container.getListenerId()
                            + " could not be started again, and is tried each second: " + clients.describe(e);
                    if (failures.put(container, failure) == null) {
                        LOG.error(failure);
                    }
                    container.stop(() -> {});
                    LockSupport.parkNanos(TimeUnit.SECONDS.toNanos(1));
                }
            }
        }
    }

    /** Whether any is yet to be started again. */
    boolean waiting() {
        return !stopped.isEmpty();
    }
}
