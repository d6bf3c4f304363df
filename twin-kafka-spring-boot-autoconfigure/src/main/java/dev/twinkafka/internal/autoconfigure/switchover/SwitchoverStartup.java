package dev.twinkafka.internal.autoconfigure.switchover;

import dev.twinkafka.internal.autoconfigure.cluster.ClusterBeans;
import dev.twinkafka.internal.autoconfigure.cluster.ClusterWiring;
import dev.twinkafka.internal.autoconfigure.cluster.SpringInternals;
import dev.twinkafka.internal.autoconfigure.switchover.streams.FollowingStreams;
import dev.twinkafka.internal.cluster.Clusters;
import dev.twinkafka.internal.cluster.settings.Addresses;
import dev.twinkafka.internal.cluster.settings.ClusterName;
import dev.twinkafka.internal.config.InvalidSettingException;
import dev.twinkafka.internal.factories.FollowingConsumerFactory;
import dev.twinkafka.internal.factories.FollowingProducerFactory;
import dev.twinkafka.internal.factories.RetirementWatch;
import dev.twinkafka.internal.schema.Schemas;
import dev.twinkafka.internal.switchover.Follower;
import dev.twinkafka.internal.switchover.RebuiltClient;
import dev.twinkafka.internal.switchover.SwitchoverSettings;
import dev.twinkafka.internal.switchover.clients.FollowingClients;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.BeanFactoryUtils;
import org.springframework.context.ApplicationEvent;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.SmartLifecycle;
import org.springframework.context.event.ContextClosedEvent;
import org.springframework.context.event.SmartApplicationListener;
import org.springframework.kafka.core.KafkaTemplate;
import org.springframework.kafka.event.ConsumerStartingEvent;
import org.springframework.kafka.listener.AbstractMessageListenerContainer;
import org.springframework.kafka.listener.MessageListenerContainer;
import org.springframework.util.ClassUtils;

/** Refuses what cannot follow a move, and learns the active cluster before any listener starts. */
public final class SwitchoverStartup implements SmartLifecycle, SmartApplicationListener {

    private final ConfigurableApplicationContext context;
    private final FollowingBeansPostProcessor factories;
    private final Follower follower;
    private final FollowingContainers containers;
    private final RetirementWatch retirements;
    private final Runnable watch;
    private final boolean autoStartup;
    private volatile boolean running;

    /** @param watch starts the background jobs */
    public SwitchoverStartup(
            ConfigurableApplicationContext context,
            FollowingBeansPostProcessor factories,
            Follower follower,
            FollowingContainers containers,
            Runnable watch,
            boolean autoStartup) {
        this.context = context;
        this.factories = factories;
        this.follower = follower;
        this.containers = containers;
        this.watch = watch;
        this.autoStartup = autoStartup;
        this.retirements = context.getBean(ClusterWiring.class).retirements();
        retirements.wantedAtStartIf(() -> autoStartup);
    }

    @Override
    public void start() {
        SpringInternals.requirePollLoop();
        UnableClients.refuseKnownKinds(context.getBeanFactory());
        SwitchoverSettings settings = follower.settings();
        List<String> primary = List.of(settings.primary().bootstrapServers().split(","));
        containers.find(primary);
        containers.containers().forEach(container -> prepare(container, String.valueOf(container.getListenerId())));
        boolean registriesDiffer = context.getBean(Schemas.class)
                .registriesDiffer(ClusterName.PRIMARY, settings.standby().clusterName());
        if (registriesDiffer) {
            factories.factories().keySet().forEach(SwitchoverStartup::refuseSharedSerializers);
        }
        factories.factories().forEach((factory, name) -> {
            if (Collections.disjoint(ClusterBeans.addressOf(factory), primary)) {
                throw FollowingBeansPostProcessor.elsewhere(name, ClusterBeans.addressOf(factory));
            }
        });

        followStreams(primary, registriesDiffer);
        follower.running(true);
        follower.start();
        retirements.keepLooking();
        if (!containers.following().isEmpty()) {
            follower.clients().gate().awaitListening();
        }
        watch.run();
        running = true;
    }

    /** A factory bean with another known cluster's address stays there, as does a Streams binder's with any other. */
    private void followStreams(List<String> primary, boolean registriesDiffer) {
        ClassLoader loader = context.getClassLoader();
        if (!ClassUtils.isPresent("org.apache.kafka.streams.KafkaStreams", loader)
                || !containers.rebuilt().isEmpty()) {
            return;
        }
        Class<?> type =
                ClassUtils.resolveClassName("org.springframework.kafka.config.StreamsBuilderFactoryBean", loader);
        for (String name : new ClusterBeans(context.getBeanFactory()).names(ClusterName.PRIMARY, type)) {
            Object bean = context.getBean(name);
            String shown = BeanFactoryUtils.transformedBeanName(name);
            List<String> address = Addresses.in(FollowingStreams.settingsOf(bean));
            if (!Collections.disjoint(address, primary)) {
                containers.add(FollowingStreams.of(
                        bean,
                        follower.clients(),
                        registriesDiffer,
                        why -> FollowingBeansPostProcessor.refusal(shown, why)));
            } else if (context.getBean(Clusters.class).all().stream()
                    .allMatch(cluster -> Collections.disjoint(
                            address, List.of(cluster.bootstrapServers().split(","))))) {
                if (!shown.startsWith("stream-builder-")) {
                    throw FollowingBeansPostProcessor.elsewhere(shown, address);
                }
                containers.staysAt(FollowingStreams.settingsOf(bean));
            }
        }
    }

    /** Before its first start. */
    public void prepare(MessageListenerContainer container, String name) {
        UnableListeners.why(container).ifPresent(why -> {
            throw FollowingBeansPostProcessor.refusal(name, why);
        });
        UnansweredRecords.watch(container);
        SpringInternals.deadLetterTemplatesOf((AbstractMessageListenerContainer<?, ?>) container)
                .filter(KafkaTemplate.class::isInstance)
                .forEach(template -> factories.follow(template, name));
    }

    public static void refuseSharedSerializers(Object factory) {
        List<Supplier<@Nullable Object>> serializers =
                factory instanceof FollowingProducerFactory producers
                        ? Stream.of(producers.getKeySerializerSupplier(), producers.getValueSerializerSupplier())
                                .filter(Objects::nonNull)
                                .<Supplier<@Nullable Object>>map(each -> each::get)
                                .toList()
                        : List.of(((FollowingConsumerFactory) factory)::getKeyDeserializer, ((FollowingConsumerFactory)
                                factory)::getValueDeserializer);
        for (Supplier<@Nullable Object> supplier : serializers) {
            Object serializer = supplier.get();
            if (serializer != null && FollowingClients.mayUseRegistry(serializer) && serializer == supplier.get()) {
                throw new InvalidSettingException(
                        "twin-kafka.switchover.name is set, but a factory has one instance of "
                                + serializer.getClass().getName()
                                + ", which would take one registry's schema ids to the other cluster.",
                        "Name its class in the factory's settings, or give the factory a supplier that makes a new one each time.");
            }
        }
    }

    @Override
    public boolean supportsEventType(Class<? extends ApplicationEvent> type) {
        return type == ContextClosedEvent.class || type == ConsumerStartingEvent.class;
    }

    @Override
    public void onApplicationEvent(ApplicationEvent event) {
        if (event instanceof ConsumerStartingEvent starting) {
            containers.starting(starting.getContainer(Object.class), starting.getSource());
        } else if (event.getSource() == context) {
            follower.running(false);
            containers.rebuilt().forEach(RebuiltClient::close);
        }
    }

    @Override
    public void stop() {
        follower.running(false);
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

    @Override
    public int getPhase() {
        return Integer.MIN_VALUE + 1;
    }
}
