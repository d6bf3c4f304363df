package dev.twinkafka.internal.autoconfigure.switchover;

import static java.util.Objects.requireNonNullElse;

import dev.twinkafka.internal.autoconfigure.cluster.ClusterBeans;
import dev.twinkafka.internal.autoconfigure.cluster.ClusterWiring;
import dev.twinkafka.internal.autoconfigure.cluster.SpringInternals;
import dev.twinkafka.internal.cluster.settings.Addresses;
import dev.twinkafka.internal.cluster.settings.ClientRole;
import dev.twinkafka.internal.cluster.settings.ClientSettings;
import dev.twinkafka.internal.cluster.settings.ClusterName;
import dev.twinkafka.internal.config.InvalidSettingException;
import dev.twinkafka.internal.factories.ClusterAdmin;
import dev.twinkafka.internal.factories.ClusterConsumerFactory;
import dev.twinkafka.internal.factories.ClusterProducerFactory;
import dev.twinkafka.internal.factories.FollowingConsumerFactory;
import dev.twinkafka.internal.factories.FollowingProducerFactory;
import dev.twinkafka.internal.switchover.Follower;
import dev.twinkafka.internal.switchover.clients.FollowingClients;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.beans.factory.config.DestructionAwareBeanPostProcessor;
import org.springframework.kafka.config.AbstractKafkaListenerContainerFactory;
import org.springframework.kafka.core.ConsumerFactory;
import org.springframework.kafka.core.DefaultKafkaConsumerFactory;
import org.springframework.kafka.core.DefaultKafkaProducerFactory;
import org.springframework.kafka.core.KafkaAdmin;
import org.springframework.kafka.core.KafkaTemplate;
import org.springframework.kafka.core.ProducerFactory;
import org.springframework.kafka.listener.AbstractMessageListenerContainer;
import org.springframework.kafka.transaction.KafkaTransactionManager;

/**
 * Puts factories that follow the active cluster in the place of the primary's, whoever declared them, and whether they are
 * beans or inside one. What cannot follow fails start-up.
 */
public final class FollowingBeansPostProcessor implements DestructionAwareBeanPostProcessor {

    private static final String FIX =
            "Give it a cluster's qualifier so that it stays there, or unset twin-kafka.switchover.name.";

    private final ConfigurableListableBeanFactory beans;
    private final ClusterBeans clusterBeans;

    /** A template and a transaction manager that share a factory must go on sharing one. */
    private final Map<Object, Object> replacements = Collections.synchronizedMap(new IdentityHashMap<>());

    private final Map<Object, String> names = new ConcurrentHashMap<>();

    public FollowingBeansPostProcessor(ConfigurableListableBeanFactory beans) {
        this.beans = beans;
        this.clusterBeans = new ClusterBeans(beans);
    }

    @Override
    public Object postProcessAfterInitialization(Object bean, String name) {
        boolean holdsClients = bean instanceof KafkaAdmin
                || bean instanceof ProducerFactory
                || bean instanceof ConsumerFactory
                || bean instanceof KafkaTemplate
                || bean instanceof KafkaTransactionManager
                || bean instanceof AbstractKafkaListenerContainerFactory
                || bean instanceof AbstractMessageListenerContainer;
        if (!holdsClients
                || (beans.containsBeanDefinition(name)
                        && !clusterBeans.clusterOf(name).isPrimary())) {
            return bean;
        }
        if (bean instanceof ProducerFactory || bean instanceof ConsumerFactory) {
            return following(bean, name, true);
        }
        if (bean instanceof KafkaAdmin) {
            return followingAdmin(bean);
        }
        follow(bean, name);
        return bean;
    }

    @Override
    public boolean requiresDestruction(Object bean) {
        return bean instanceof ProducerFactory || bean instanceof KafkaAdmin;
    }

    /** Spring destroys the bean that it made, and not the one that took its place. */
    @Override
    public void postProcessBeforeDestruction(Object bean, String name) {
        if (replacements.get(bean) instanceof FollowingProducerFactory following) {
            following.destroy();
        } else if (replacements.get(bean) instanceof ClusterAdmin admin) {
            admin.close();
        }
    }

    /** Takes a template, a transaction manager, a container or a container factory. */
    void follow(Object holder, String name) {
        boolean produces = holder instanceof KafkaTemplate || holder instanceof KafkaTransactionManager;
        SpringInternals.replace(
                holder, produces ? "producerFactory" : "consumerFactory", factory -> following(factory, name, false));
        if (!(holder instanceof KafkaTransactionManager) && SpringInternals.optional(holder, "kafkaAdmin") != null) {
            SpringInternals.replace(holder, "kafkaAdmin", this::followingAdmin);
        }
    }

    /** An admin of a class of the application's own, or with another address than the primary's, stays where it is. */
    private Object followingAdmin(Object admin) {
        ClusterWiring wiring = beans.getBean(ClusterWiring.class);
        Object following = replacements.getOrDefault(admin, admin);
        if (following.getClass() == KafkaAdmin.class
                && SpringInternals.optional(admin, "bootstrapServersSupplier") == null
                && isAtPrimary((KafkaAdmin) admin, wiring)) {
            following = new ClusterAdmin(
                    wiring.cluster(ClusterName.PRIMARY),
                    wiring.retirements(),
                    ((KafkaAdmin) admin).getConfigurationProperties(),
                    !Boolean.FALSE.equals(SpringInternals.optional(admin, "autoCreate")),
                    Boolean.TRUE.equals(SpringInternals.optional(admin, "fatalIfBrokerNotAvailable")));
            SpringInternals.copySettings(admin, following, KafkaAdmin.class);
            replacements.put(admin, following);
        }
        if (following instanceof ClusterAdmin ours) {
            ours.follow(beans.getBean(Follower.class).clients());
        }
        return following;
    }

    /** Where no setting gives the primary's address, whatever is no other cluster's is taken for it. */
    private boolean isAtPrimary(KafkaAdmin admin, ClusterWiring wiring) {
        List<String> address = Addresses.in(admin.getConfigurationProperties());
        return wiring.isAt(ClusterName.PRIMARY, address)
                || (wiring.cluster(ClusterName.PRIMARY).settings().producer().addressIsDefault()
                        && clusterBeans.qualified().stream().noneMatch(cluster -> wiring.isAt(cluster, address)));
    }

    private Object following(Object factory, String name, boolean isBean) {
        Object known = replacements.get(factory);
        if (known != null
                || factory instanceof FollowingProducerFactory
                || factory instanceof FollowingConsumerFactory
                || !isPrimarys(factory, name, isBean)) {
            return requireNonNullElse(known, factory);
        }
        Object following =
                inPlaceOf(factory, name, beans.getBean(Follower.class).clients());
        replacements.put(factory, following);
        names.put(following, name);
        if (isBean) {
            beans.registerDependentBean(beans.getBeanNamesForType(Follower.class, false, false)[0], name);
        }
        return following;
    }

    /** A factory like this one that follows. Nothing keeps it, so whoever asks closes it. */
    @SuppressWarnings("unchecked")
    public static Object inPlaceOf(Object factory, String name, FollowingClients clients) {
        if (!List.of(
                        DefaultKafkaProducerFactory.class,
                        DefaultKafkaConsumerFactory.class,
                        ClusterProducerFactory.class,
                        ClusterConsumerFactory.class)
                .contains(factory.getClass())) {
            throw refusal(
                    name,
                    "it uses a " + factory.getClass().getSimpleName() + ", and only Spring's default factories can");
        }
        if (SpringInternals.optional(factory, "bootstrapServersSupplier") != null) {
            throw refusal(
                    name,
                    "its factory has a supplier of bootstrap servers, such as ABSwitchCluster, which chooses the address itself");
        }
        Object following = factory instanceof ProducerFactory
                ? new FollowingProducerFactory(clients, (DefaultKafkaProducerFactory<Object, Object>) factory)
                : new FollowingConsumerFactory(clients, (DefaultKafkaConsumerFactory<Object, Object>) factory);
        SpringInternals.copySettings(
                factory,
                following,
                factory instanceof ProducerFactory
                        ? DefaultKafkaProducerFactory.class
                        : DefaultKafkaConsumerFactory.class);
        return following;
    }

    /** Asks only the configuration, since the primary's real address comes from the very bean that is being made. */
    private boolean isPrimarys(Object factory, String name, boolean isBean) {
        ClusterWiring wiring = beans.getBean(ClusterWiring.class);
        ClientRole role = factory instanceof ProducerFactory ? ClientRole.PRODUCER : ClientRole.CONSUMER;
        Class<?> type = role == ClientRole.PRODUCER ? ProducerFactory.class : ConsumerFactory.class;
        List<String> address = ClusterBeans.addressOf(factory);
        ClientSettings primary = wiring.cluster(ClusterName.PRIMARY).settings().client(role);
        if (clusterBeans.qualified().stream()
                .anyMatch(cluster -> clusterBeans.created(cluster, type).contains(factory))) {
            return false;
        }
        if (address.isEmpty()
                || !Collections.disjoint(address, Addresses.in(primary.values()))
                || (isBean
                        && clusterBeans
                                .uniqueName(ClusterName.PRIMARY, type)
                                .filter(name::equals)
                                .isPresent())) {
            return true;
        }
        if (clusterBeans.qualified().stream()
                .anyMatch(cluster -> !Collections.disjoint(
                        address,
                        Addresses.in(
                                wiring.cluster(cluster).settings().client(role).values())))) {
            return false;
        }
        if (!primary.addressIsDefault()) {
            throw elsewhere(name, address);
        }
        // Start-up holds it against the primary's address, once that is known.
        return true;
    }

    /** The factories that have been put in place, each with the name of the bean that it is or is in. */
    Map<Object, String> factories() {
        return Map.copyOf(names);
    }

    static InvalidSettingException elsewhere(String name, List<String> address) {
        return new InvalidSettingException(
                "twin-kafka.switchover.name is set, but '" + name + "' uses " + String.join(",", address)
                        + ", which is no known cluster's address, so it is not clear whether it should move.",
                "Give it the primary's address, or declare its cluster under twin-kafka.clusters.");
    }

    static InvalidSettingException refusal(String name, String why) {
        return refusal(name, why, FIX);
    }

    public static InvalidSettingException refusal(String name, String why, String fix) {
        return new InvalidSettingException(
                "twin-kafka.switchover.name is set, but '" + name + "' cannot follow a move: " + why + ".", fix);
    }
}
