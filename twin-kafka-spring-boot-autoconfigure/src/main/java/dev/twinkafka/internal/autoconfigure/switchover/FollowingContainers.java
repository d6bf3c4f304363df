package dev.twinkafka.internal.autoconfigure.switchover;

import dev.twinkafka.internal.autoconfigure.cluster.ClusterBeans;
import dev.twinkafka.internal.autoconfigure.cluster.ClusterWiring;
import dev.twinkafka.internal.autoconfigure.cluster.SpringInternals;
import dev.twinkafka.internal.cluster.admin.AdminCalls;
import dev.twinkafka.internal.cluster.settings.Addresses;
import dev.twinkafka.internal.cluster.settings.ClusterName;
import dev.twinkafka.internal.cluster.settings.ConnectionKeys;
import dev.twinkafka.internal.factories.FollowingConsumerFactory;
import dev.twinkafka.internal.support.Printable;
import dev.twinkafka.internal.switchover.Containers;
import dev.twinkafka.internal.switchover.RebuiltClient;
import dev.twinkafka.internal.switchover.clients.ListenerContainer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.NewTopic;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.kafka.config.KafkaListenerEndpointRegistry;
import org.springframework.kafka.core.KafkaAdmin;
import org.springframework.kafka.core.KafkaTemplate;
import org.springframework.kafka.listener.KafkaMessageListenerContainer;
import org.springframework.kafka.listener.MessageListenerContainer;

/** The listener containers that follow the active cluster: beans, registered listeners, and any that a factory bean made. */
public final class FollowingContainers implements Containers {

    private final ConfigurableListableBeanFactory beans;
    private final List<RebuiltClient> rebuilt = new CopyOnWriteArrayList<>();
    private final List<Supplier<Stream<String>>> moreObstacles = new CopyOnWriteArrayList<>();
    private final Map<List<String>, Map<String, Object>> unknownAddresses = new ConcurrentHashMap<>();
    private volatile Set<String> declaredTopics = Set.of();

    private volatile List<String> primary = List.of();
    private final Set<MessageListenerContainer> others =
            Collections.synchronizedSet(Collections.newSetFromMap(new WeakHashMap<>()));
    private volatile List<KafkaListenerEndpointRegistry> registries = List.of();

    public FollowingContainers(ConfigurableListableBeanFactory beans) {
        this.beans = beans;
    }

    /** Looks the beans up, once all exist. */
    void find(List<String> primaryAddress) {
        primary = primaryAddress;
        registries = List.copyOf(beans.getBeansOfType(KafkaListenerEndpointRegistry.class, false, false)
                .values());
        others.addAll(beans.getBeansOfType(MessageListenerContainer.class, false, false)
                .values());
        ClusterBeans own = new ClusterBeans(beans);
        declaredTopics = Stream.of(
                        Stream.concat(
                                        own.created(ClusterName.PRIMARY, NewTopic.class).stream(),
                                        own.created(ClusterName.PRIMARY, KafkaAdmin.NewTopics.class).stream()
                                                .flatMap(SpringInternals::topicsIn))
                                .map(NewTopic::name),
                        own.created(ClusterName.PRIMARY, KafkaTemplate.class).stream()
                                .flatMap(template -> Stream.ofNullable(template.getDefaultTopic())))
                .flatMap(Function.identity())
                .collect(Collectors.toSet());
    }

    /** One that is no bean, and may not start for a while. */
    public void add(MessageListenerContainer container) {
        others.add(container);
    }

    /** Takes the settings of a client with an address of no known cluster, which may still be another way to the primary. */
    public void staysAt(Map<String, Object> settings) {
        unknownAddresses.putIfAbsent(Addresses.in(settings), ConnectionKeys.forAdmin(settings));
    }

    private Stream<String> otherWaysToThePrimary() {
        Optional<String> id = unknownAddresses.isEmpty()
                ? Optional.empty()
                : beans.getBean(ClusterWiring.class)
                        .cluster(ClusterName.PRIMARY)
                        .clusterId();
        return unknownAddresses.entrySet().stream()
                .filter(client -> id.isPresent() && id.get().equals(AdminCalls.clusterIdAt(client.getValue())))
                .map(
                        client -> "A Cloud Stream binder uses " + String.join(",", client.getKey())
                                + ", which leads to the primary cluster, and would stay there. Give it the primary's own address.");
    }

    public void addObstacles(Supplier<Stream<String>> obstacles) {
        moreObstacles.add(obstacles);
    }

    /** Those of Kafka Streams, for which no class may be loaded where that is absent. */
    void add(RebuiltClient client) {
        rebuilt.add(client);
    }

    @Override
    public List<RebuiltClient> rebuilt() {
        return rebuilt;
    }

    @Override
    public Set<String> declaredTopics() {
        return declaredTopics;
    }

    /** On a listener's thread, before its first poll. A child context's containers come here too. */
    void starting(Object container, Object child) {
        if (container instanceof MessageListenerContainer started) {
            others.add(started);
            if (follows(started) && child instanceof KafkaMessageListenerContainer<?, ?> loop) {
                UnansweredRecords.watch(started);
                ContainerLoop.bind(started, loop);
            }
        }
    }

    private Stream<MessageListenerContainer> all() {
        return Stream.concat(
                        registries.stream().flatMap(registry -> registry.getListenerContainers().stream()),
                        Stream.of(others.toArray(new MessageListenerContainer[0])))
                .distinct();
    }

    private static boolean follows(MessageListenerContainer container) {
        return new SpringContainer(container).factory() instanceof FollowingConsumerFactory;
    }

    @Override
    public List<ListenerContainer> following() {
        return containers().stream()
                .<ListenerContainer>map(SpringContainer::new)
                .toList();
    }

    List<MessageListenerContainer> containers() {
        return all().filter(FollowingContainers::follows).toList();
    }

    @Override
    public List<String> obstacles() {
        List<String> found = new ArrayList<>(UnableClients.insideBeans(beans, primary));
        moreObstacles.stream().flatMap(Supplier::get).forEach(found::add);
        otherWaysToThePrimary().forEach(found::add);
        all().forEach(container -> {
            Optional<String> why = follows(container)
                    ? UnableListeners.why(container)
                    : Optional.of(
                                    "its consumer factory is no bean of this application context, and stays with the primary cluster")
                            .filter(text -> container.isRunning()
                                    && UnableClients.staysWith(primary, new SpringContainer(container).factory()));
            why.ifPresent(
                    text -> found.add("The listener " + Printable.quoted(String.valueOf(container.getListenerId()))
                            + " cannot follow a move: " + text + "."));
        });
        return found;
    }
}
