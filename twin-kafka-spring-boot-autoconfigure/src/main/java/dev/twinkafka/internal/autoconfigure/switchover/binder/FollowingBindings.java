package dev.twinkafka.internal.autoconfigure.switchover.binder;

import static java.util.Objects.requireNonNullElse;

import dev.twinkafka.internal.autoconfigure.cluster.ClusterWiring;
import dev.twinkafka.internal.autoconfigure.cluster.SpringInternals;
import dev.twinkafka.internal.autoconfigure.switchover.FollowingBeansPostProcessor;
import dev.twinkafka.internal.autoconfigure.switchover.FollowingContainers;
import dev.twinkafka.internal.autoconfigure.switchover.SwitchoverStartup;
import dev.twinkafka.internal.cluster.settings.Addresses;
import dev.twinkafka.internal.cluster.settings.ClusterName;
import dev.twinkafka.internal.config.InvalidSettingException;
import dev.twinkafka.internal.factories.ClusterAdmin;
import dev.twinkafka.internal.factories.FollowingConsumerFactory;
import dev.twinkafka.internal.schema.Schemas;
import dev.twinkafka.internal.support.Printable;
import dev.twinkafka.internal.switchover.Follower;
import dev.twinkafka.internal.switchover.clients.FollowingClients;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.cloud.stream.binder.Binding;
import org.springframework.cloud.stream.binder.kafka.utils.DlqDestinationResolver;
import org.springframework.cloud.stream.binding.BindingService;
import org.springframework.cloud.stream.binding.InputBindingLifecycle;
import org.springframework.context.SmartLifecycle;
import org.springframework.kafka.listener.AbstractMessageListenerContainer;

/** Takes the clients of the application's bindings into the switchover, and fails start-up for a binding that cannot follow. */
public final class FollowingBindings implements SmartLifecycle {

    private final ConfigurableListableBeanFactory beans;

    private volatile @Nullable InvalidSettingException refused;
    private volatile boolean bound;

    public FollowingBindings(ConfigurableListableBeanFactory beans, FollowingContainers containers) {
        this.beans = beans;
        Hook.requireAll();
        if (Hook.PROVISIONER.isPresent()) {
            FollowingBinder.requireOverrides();
        }
        containers.addObstacles(this::unbound);
    }

    FollowingClients clients() {
        return beans.getBean(Follower.class).clients();
    }

    /** Whether a client with these settings is the primary's. */
    boolean follows(Map<String, Object> settings) {
        ClusterWiring wiring = beans.getBean(ClusterWiring.class);
        List<String> address = Addresses.in(settings);
        if (wiring.isAt(ClusterName.PRIMARY, address)) {
            return true;
        }
        if (wiring.cluster(ClusterName.PRIMARY).settings().producer().addressIsDefault()
                && wiring.names().stream().noneMatch(cluster -> wiring.isAt(cluster, address))) {
            throw remember(new InvalidSettingException(
                    "twin-kafka.switchover.name is set, but a Cloud Stream binder uses " + String.join(",", address)
                            + " and no setting gives the primary's address, so it is not clear whether it should move.",
                    "Set spring.kafka.bootstrap-servers."));
        }
        if (wiring.names().stream().noneMatch(cluster -> wiring.isAt(cluster, address))) {
            beans.getBean(FollowingContainers.class).staysAt(settings);
        }
        return false;
    }

    /** Empty for one that stays where it is. */
    Optional<ClusterAdmin> adminFor(Map<String, Object> settings) {
        if (!follows(settings)) {
            return Optional.empty();
        }
        ClusterWiring wiring = beans.getBean(ClusterWiring.class);
        ClusterAdmin admin =
                new ClusterAdmin(wiring.cluster(ClusterName.PRIMARY), wiring.retirements(), settings, false, false);
        admin.follow(clients());
        return Optional.of(admin);
    }

    boolean hasDeadLetterResolver() {
        return beans.getBeanNamesForType(DlqDestinationResolver.class, false, false).length > 0;
    }

    @SuppressWarnings("unchecked")
    <T> T following(T factory, String name) {
        try {
            Object following = FollowingBeansPostProcessor.inPlaceOf(factory, name, clients());
            if (beans.getBean(Schemas.class)
                    .registriesDiffer(
                            ClusterName.PRIMARY,
                            beans.getBean(Follower.class).settings().standby().clusterName())) {
                SwitchoverStartup.refuseSharedSerializers(following);
            }
            return (T) following;
        } catch (InvalidSettingException e) {
            throw remember(e);
        }
    }

    /** From now on its group moves, whether or not it runs. */
    void add(AbstractMessageListenerContainer<?, ?> container, String name) {
        if (SpringInternals.consumerFactoryOf(container) instanceof FollowingConsumerFactory) {
            try {
                beans.getBean(SwitchoverStartup.class).prepare(container, name);
            } catch (InvalidSettingException e) {
                throw remember(e);
            }
            beans.getBean(FollowingContainers.class).add(container);
        }
    }

    InvalidSettingException refuse(String name, String why, String fix) {
        return remember(FollowingBeansPostProcessor.refusal(name, why, fix));
    }

    /** Cloud Stream only logs a binding that fails, and tries it again. */
    private InvalidSettingException remember(InvalidSettingException refusal) {
        refused = bound ? null : requireNonNullElse(refused, refusal);
        return refusal;
    }

    /** A move would not know the group of an input that is yet to be bound, and so would not place it. */
    private Stream<String> unbound() {
        if (!bound) {
            return Stream.of("Cloud Stream has yet to make its bindings. Ask again once the application has started.");
        }
        return beans.getBeanProvider(BindingService.class).stream()
                .flatMap(service -> Stream.of(service.getConsumerBindingNames())
                        .filter(name ->
                                service.getConsumerBindings(name).stream().anyMatch(FollowingBindings::isLate)))
                .map(
                        name -> "The binding " + Printable.quoted(name)
                                + " has failed and is being tried again, so its group is not known. The application's log says why.");
    }

    private static boolean isLate(Binding<?> binding) {
        return Hook.LATE_BINDING.isIn(binding) && Hook.LATE_BINDING.in(binding) == null;
    }

    @Override
    public void start() {
        InvalidSettingException refusal = refused;
        if (refusal != null) {
            throw refusal;
        }
        if (Hook.REGISTER_STREAMS.isPresent()) {
            StreamsBindings.follow(beans, this);
        }
        bound = true;
    }

    @Override
    public void stop() {
        bound = false;
    }

    @Override
    public boolean isRunning() {
        return bound;
    }

    /** After the inputs are bound, and before the Streams binder starts its topologies. */
    @Override
    public int getPhase() {
        return beans.getBeanProvider(InputBindingLifecycle.class).stream()
                        .mapToInt(InputBindingLifecycle::getPhase)
                        .max()
                        .orElse(0)
                + 1;
    }
}
