package dev.twinkafka.internal.autoconfigure.cluster;

import dev.twinkafka.cluster.Side;
import dev.twinkafka.internal.cluster.settings.Addresses;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.annotation.Qualifier;
import org.springframework.beans.factory.config.BeanDefinition;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.beans.factory.support.AbstractBeanDefinition;
import org.springframework.beans.factory.support.AutowireCandidateQualifier;
import org.springframework.kafka.core.ConsumerFactory;
import org.springframework.kafka.core.DefaultKafkaConsumerFactory;
import org.springframework.kafka.core.DefaultKafkaProducerFactory;
import org.springframework.kafka.core.ProducerFactory;

/** Tells which cluster a bean belongs to. The secondary's carry its qualifier; all others are the primary's. */
public final class SideBeans {

    public static final String QUALIFIER = "secondary";

    private final ConfigurableListableBeanFactory beans;

    public SideBeans(ConfigurableListableBeanFactory beans) {
        this.beans = beans;
    }

    Side sideOf(String name) {
        if (beans.containsBeanDefinition(name)) {
            BeanDefinition definition = beans.getBeanDefinition(name);
            AutowireCandidateQualifier added = definition instanceof AbstractBeanDefinition full
                    ? full.getQualifier(Qualifier.class.getName())
                    : null;
            if (added != null && QUALIFIER.equals(added.getAttribute(AutowireCandidateQualifier.VALUE_KEY))) {
                return Side.SECONDARY;
            }
        }
        Qualifier declared = beans.findAnnotationOnBean(name, Qualifier.class, false);
        return name.equals(QUALIFIER) || declared != null && declared.value().equals(QUALIFIER)
                ? Side.SECONDARY
                : Side.PRIMARY;
    }

    public List<String> names(Side side, Class<?> type) {
        return Arrays.stream(beans.getBeanNamesForType(type, true, false))
                .filter(name -> sideOf(name) == side)
                .toList();
    }

    /** The bean that injection by type would get on that side: the only one, the primary one, or the one that is no fallback. */
    Optional<String> uniqueName(Side side, Class<?> type) {
        List<String> names = names(side, type).stream()
                .filter(name -> side == Side.SECONDARY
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
    <T> Optional<T> unique(Side side, Class<? super T> type) {
        return uniqueName(side, type).map(name -> (T) beans.getBean(name));
    }

    @SuppressWarnings("unchecked")
    <T> T named(String name) {
        return (T) beans.getBean(name);
    }

    /** False where the plain bean of this type is declared for certain keys or values, which the secondary's need not be. */
    boolean isGeneral(Class<?> type) {
        return uniqueName(Side.PRIMARY, type).filter(beans::containsBeanDefinition).stream()
                .flatMap(name -> Arrays.stream(beans.getMergedBeanDefinition(name)
                        .getResolvableType()
                        .as(type)
                        .resolveGenerics(Object.class)))
                .allMatch(Object.class::equals);
    }

    /** The secondary's own bean, else the plain one: for collaborators that know nothing of a cluster. */
    <T> Optional<T> secondaryOrPlain(Class<? super T> type) {
        return this.<T>unique(Side.SECONDARY, type).or(() -> this.<T>unique(Side.PRIMARY, type));
    }

    /** That side's beans in their declared order, but for one. */
    <T> List<T> ordered(Side side, Class<T> type, String except) {
        List<T> own = names(side, type).stream()
                .filter(name -> !name.equals(except))
                .map(name -> beans.getBean(name, type))
                .toList();
        return beans.getBeanProvider(type)
                .orderedStream(ObjectProvider.UNFILTERED)
                .filter(bean -> own.stream().anyMatch(each -> each == bean))
                .toList();
    }

    /** That side's beans that exist already. It creates none, so a bean post-processor may ask. */
    <T> List<T> created(Side side, Class<T> type) {
        return names(side, type).stream()
                .map(beans::getSingleton)
                .filter(type::isInstance)
                .map(type::cast)
                .toList();
    }

    /** The side that a producer or consumer factory talks to: it is one of that side's beans, or has the same address. */
    Optional<Side> sideOfFactory(@Nullable Object factory) {
        Class<?> type = factory instanceof ProducerFactory ? ProducerFactory.class : ConsumerFactory.class;
        List<String> address = addressOf(factory);
        return Stream.<Predicate<Object>>of(
                        bean -> bean == factory && sideIsCertain(bean, type),
                        bean -> !address.isEmpty() && address.equals(addressOf(bean)))
                .flatMap(test -> Stream.of(Side.SECONDARY, Side.PRIMARY)
                        .filter(side -> created(side, type).stream().anyMatch(test)))
                .findFirst();
    }

    /** A plain bean that is one of several may well talk to the secondary. */
    private boolean sideIsCertain(Object factory, Class<?> type) {
        return created(Side.SECONDARY, type).contains(factory)
                || uniqueName(Side.PRIMARY, type)
                        .map(beans::getSingleton)
                        .filter(bean -> bean == factory)
                        .isPresent();
    }

    static List<String> addressOf(@Nullable Object factory) {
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
