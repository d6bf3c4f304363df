package dev.twinkafka.internal.autoconfigure.cluster;

import dev.twinkafka.internal.cluster.settings.ClusterName;
import dev.twinkafka.internal.switchover.clients.FollowingConsumerFactory;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.NewTopic;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.kafka.config.KafkaListenerEndpointRegistry;
import org.springframework.kafka.core.KafkaAdmin;
import org.springframework.kafka.core.KafkaTemplate;
import org.springframework.kafka.listener.AbstractMessageListenerContainer;
import org.springframework.kafka.listener.MessageListenerContainer;

/** The listener containers that follow the active cluster: beans, registered listeners, and any that a factory bean made. */
public final class FollowingContainers implements Supplier<List<MessageListenerContainer>> {

    private final ConfigurableListableBeanFactory beans;
    private volatile Set<String> declaredTopics = Set.of();
    private final Set<MessageListenerContainer> others =
            Collections.synchronizedSet(Collections.newSetFromMap(new WeakHashMap<>()));
    private volatile List<KafkaListenerEndpointRegistry> registries = List.of();

    public FollowingContainers(ConfigurableListableBeanFactory beans) {
        this.beans = beans;
    }

    /** Looks the beans up, once all exist. */
    void find() {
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

    /** Those that the application may write one day, by its topic beans and its templates' defaults. */
    public Set<String> declaredTopics() {
        return declaredTopics;
    }

    void add(Object container) {
        if (container instanceof MessageListenerContainer started) {
            others.add(started);
        }
    }

    @Override
    public List<MessageListenerContainer> get() {
        return Stream.concat(
                        registries.stream().flatMap(registry -> registry.getListenerContainers().stream()),
                        Stream.of(others.toArray(new MessageListenerContainer[0])))
                .filter(container -> container instanceof AbstractMessageListenerContainer<?, ?> known
                        && SpringInternals.consumerFactoryOf(known) instanceof FollowingConsumerFactory)
                .distinct()
                .toList();
    }
}
