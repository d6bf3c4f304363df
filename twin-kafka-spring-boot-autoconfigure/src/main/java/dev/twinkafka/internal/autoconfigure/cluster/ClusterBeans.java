package dev.twinkafka.internal.autoconfigure.cluster;

import dev.twinkafka.internal.cluster.settings.Addresses;
import dev.twinkafka.internal.cluster.settings.ClusterName;
import dev.twinkafka.internal.environment.ClusterNames;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.annotation.Qualifier;
import org.springframework.beans.factory.config.BeanDefinition;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.beans.factory.support.AbstractBeanDefinition;
import org.springframework.beans.factory.support.AutowireCandidateQualifier;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.core.env.Environment;
import org.springframework.kafka.core.ConsumerFactory;
import org.springframework.kafka.core.DefaultKafkaConsumerFactory;
import org.springframework.kafka.core.DefaultKafkaProducerFactory;
import org.springframework.kafka.core.KafkaTemplate;
import org.springframework.kafka.core.ProducerFactory;
import org.springframework.kafka.core.RoutingKafkaTemplate;

/** Tells which cluster a bean belongs to. One that has a cluster's name as its qualifier is that cluster's; all others are the primary's. */
public final class ClusterBeans {

    public
    /** A bean that was registered as an object, and so can have no qualifier. */
    interface OfCluster {
        ClusterName cluster();
    }

    private final ConfigurableListableBeanFactory beans;
    private final List<ClusterName> qualified;

    public ClusterBeans(ConfigurableListableBeanFactory beans) {
        this.beans = beans;
        this.qualified =
                ClusterNames.in(beans.getBean(ConfigurableApplicationContext.ENVIRONMENT_BEAN_NAME, Environment.class))
                        .stream()
                        .skip(1)
                        .toList();
    }

    /** Every cluster but the primary. */
    public List<ClusterName> qualified() {
        return qualified;
    }

    public ClusterName clusterOf(String name) {
        Set<Object> qualifiers = new HashSet<>(Set.of(name));
        if (beans.containsBeanDefinition(name)
                && beans.getBeanDefinition(name) instanceof AbstractBeanDefinition definition) {
            Optional.ofNullable(definition.getQualifier(Qualifier.class.getName()))
                    .map(added -> added.getAttribute(AutowireCandidateQualifier.VALUE_KEY))
                    .ifPresent(qualifiers::add);
        } else if (beans.getSingleton(name) instanceof OfCluster known) {
            return known.cluster();
        }
        Optional.ofNullable(beans.findAnnotationOnBean(name, Qualifier.class, false))
                .map(Qualifier::value)
                .ifPresent(qualifiers::add);
        return qualified.stream()
                .filter(cluster -> qualifiers.contains(cluster.label()))
                .findFirst()
                .orElse(ClusterName.PRIMARY);
    }

    public List<String> names(ClusterName clusterName, Class<?> type) {
        return Arrays.stream(beans.getBeanNamesForType(type, true, false))
                .filter(name -> clusterOf(name).equals(clusterName))
                .toList();
    }

    /** The bean that injection by type would get on that cluster: the only one, the primary one, or the one that is no fallback. */
    public Optional<String> uniqueName(ClusterName clusterName, Class<?> type) {
        List<String> names = names(clusterName, type).stream()
                .filter(name -> !clusterName.isPrimary()
                        || !has(
                                name,
                                definition -> !definition.isAutowireCandidate() || !definition.isDefaultCandidate()))
                .toList();
        return Stream.<Predicate<String>>of(
                        name -> true,
                        name -> has(name, BeanDefinition::isPrimary),
                        name -> !has(name, BeanDefinition::isFallback))
                .map(test -> names.stream().filter(test).toList())
                .filter(matches -> matches.size() == 1)
                .map(matches -> matches.get(0))
                .findFirst();
    }

    @SuppressWarnings("unchecked")
    <T> Optional<T> unique(ClusterName clusterName, Class<? super T> type) {
        return uniqueName(clusterName, type).map(name -> (T) beans.getBean(name));
    }

    @SuppressWarnings("unchecked")
    <T> T named(String name) {
        return (T) beans.getBean(name);
    }

    /** False where the plain bean of this type is declared for certain keys or values, which another cluster's need not be. */
    boolean isGeneral(Class<?> type) {
        return uniqueName(ClusterName.PRIMARY, type).filter(beans::containsBeanDefinition).stream()
                .flatMap(name -> Arrays.stream(beans.getMergedBeanDefinition(name)
                        .getResolvableType()
                        .as(type)
                        .resolveGenerics(Object.class)))
                .allMatch(Object.class::equals);
    }

    /** The cluster's own bean, else the plain one: for collaborators that know nothing of a cluster. */
    <T> Optional<T> qualifiedOrPlain(ClusterName clusterName, Class<? super T> type) {
        return this.<T>unique(clusterName, type).or(() -> this.<T>unique(ClusterName.PRIMARY, type));
    }

    /** That cluster's beans in their declared order, but for one. */
    <T> List<T> ordered(ClusterName clusterName, Class<T> type, String except) {
        List<T> own = names(clusterName, type).stream()
                .filter(name -> !name.equals(except))
                .map(name -> beans.getBean(name, type))
                .toList();
        return beans.getBeanProvider(type)
                .orderedStream(ObjectProvider.UNFILTERED)
                .filter(bean -> own.stream().anyMatch(each -> each == bean))
                .toList();
    }

    /** That cluster's beans that exist already. It creates none, so a bean post-processor may ask. */
    public <T> List<T> created(ClusterName clusterName, Class<T> type) {
        return names(clusterName, type).stream()
                .map(beans::getSingleton)
                .filter(type::isInstance)
                .map(type::cast)
                .toList();
    }

    /** The cluster that a producer or consumer factory talks to: it is one of that cluster's beans, or has the same address. */
    Optional<ClusterName> clusterOfFactory(@Nullable Object factory) {
        Class<?> type = factory instanceof ProducerFactory ? ProducerFactory.class : ConsumerFactory.class;
        List<String> address = addressOf(factory);
        return Stream.<Predicate<Object>>of(
                        bean -> bean == factory && clusterIsCertain(bean, type),
                        bean -> !address.isEmpty() && address.equals(addressOf(bean)))
                .flatMap(test -> Stream.concat(qualified.stream(), Stream.of(ClusterName.PRIMARY))
                        .filter(clusterName ->
                                created(clusterName, type).stream().anyMatch(test)))
                .findFirst();
    }

    /** A plain bean that is one of several may well talk to another cluster. */
    private boolean clusterIsCertain(Object factory, Class<?> type) {
        return qualified.stream().anyMatch(cluster -> created(cluster, type).contains(factory))
                || uniqueName(ClusterName.PRIMARY, type)
                        .map(beans::getSingleton)
                        .filter(bean -> bean == factory)
                        .isPresent();
    }

    /** Null for what is no template, or is one that picks a factory for each topic. */
    public static @Nullable ProducerFactory<?, ?> producersOf(@Nullable Object template) {
        return template instanceof KafkaTemplate<?, ?> known && !(known instanceof RoutingKafkaTemplate)
                ? known.getProducerFactory()
                : null;
    }

    public static List<String> addressOf(@Nullable Object factory) {
        if (factory instanceof DefaultKafkaProducerFactory<?, ?> producers) {
            return Addresses.in(producers.getConfigurationProperties());
        }
        return factory instanceof DefaultKafkaConsumerFactory<?, ?> consumers
                ? Addresses.in(consumers.getConfigurationProperties())
                : List.of();
    }

    private boolean has(String name, Predicate<AbstractBeanDefinition> test) {
        return beans.containsBeanDefinition(name)
                && beans.getBeanDefinition(name) instanceof AbstractBeanDefinition definition
                && test.test(definition);
    }
}
