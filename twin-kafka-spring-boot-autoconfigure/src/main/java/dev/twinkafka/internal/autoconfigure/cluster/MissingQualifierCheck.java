package dev.twinkafka.internal.autoconfigure.cluster;

import dev.twinkafka.internal.cluster.settings.ClusterName;
import dev.twinkafka.internal.config.InvalidSettingException;
import java.lang.reflect.AnnotatedElement;
import java.lang.reflect.Constructor;
import java.lang.reflect.Executable;
import java.lang.reflect.Parameter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.beans.factory.annotation.Qualifier;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.beans.factory.config.BeanFactoryPostProcessor;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.beans.factory.support.RootBeanDefinition;
import org.springframework.core.annotation.MergedAnnotations;
import org.springframework.kafka.config.KafkaListenerContainerFactory;
import org.springframework.kafka.listener.AfterRollbackProcessor;
import org.springframework.kafka.listener.CommonErrorHandler;
import org.springframework.kafka.listener.ConsumerRecordRecoverer;
import org.springframework.kafka.retrytopic.RetryTopicConfiguration;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/**
 * Catches an injection point that is meant for another cluster but has no qualifier, and so would get the primary. Lombok
 * causes this, since it drops a field's qualifier from the constructor.
 */
public final class MissingQualifierCheck implements BeanFactoryPostProcessor {

    private static final Logger LOG = LoggerFactory.getLogger(MissingQualifierCheck.class);

    private static final Set<String> OWN_TYPES =
            Set.of("dev.twinkafka.publish.KafkaPublisher", "dev.twinkafka.schema.SchemaRegistryClient");

    /** What these write with cannot be told from the finished bean, as {@link MixedClustersCheck} tells it of others. */
    private static final List<Class<?>> WRITERS = List.of(
            KafkaListenerContainerFactory.class,
            CommonErrorHandler.class,
            AfterRollbackProcessor.class,
            ConsumerRecordRecoverer.class,
            RetryTopicConfiguration.class);

    @Override
    public void postProcessBeanFactory(ConfigurableListableBeanFactory beans) {
        for (String name : beans.getBeanDefinitionNames()) {
            try {
                Class<?> type = beans.getType(name, false);
                if (type != null && beans.getMergedBeanDefinition(name) instanceof RootBeanDefinition definition) {
                    inspect(beans, name, ClassUtils.getUserClass(type), definition);
                }
            } catch (LinkageError | IllegalStateException e) {
                LOG.debug("Bean '{}' refers to a missing class, so its injection points are not checked", name);
            }
        }
    }

    private static void inspect(
            ConfigurableListableBeanFactory beans, String bean, Class<?> type, RootBeanDefinition definition) {
        List<Executable> injected = new ArrayList<>();
        if (definition.getFactoryMethodName() != null) {
            Optional.ofNullable(definition.getResolvedFactoryMethod()).ifPresent(injected::add);
        } else if (definition.getInstanceSupplier() == null && !definition.hasConstructorArgumentValues()) {
            Constructor<?>[] constructors = type.getDeclaredConstructors();
            Arrays.stream(constructors)
                    .filter(constructor -> constructors.length == 1 || isAutowired(constructor))
                    .forEach(injected::add);
        }
        ReflectionUtils.doWithMethods(type, injected::add, method -> isAutowired(method) && !isQualified(method));
        for (Executable executable : injected) {
            for (Parameter parameter : executable.getParameters()) {
                check(beans, bean, parameter, parameter.getName(), parameter.getType());
            }
        }
        ReflectionUtils.doWithFields(
                type,
                field -> check(beans, bean, field, field.getName(), field.getType()),
                MissingQualifierCheck::isAutowired);
    }

    private static void check(
            ConfigurableListableBeanFactory beans, String bean, AnnotatedElement point, String name, Class<?> type) {
        boolean perCluster = OWN_TYPES.contains(type.getName())
                || PrimaryBeansPostProcessor.TYPES.stream().anyMatch(known -> known.isAssignableFrom(type));
        if (!perCluster || isQualified(point)) {
            return;
        }
        meantFor(beans, bean, name).ifPresent(cluster -> {
            throw new InvalidSettingException(
                    "Bean '" + bean + "' injects '" + name
                            + "' with no qualifier, so it would get the primary cluster's " + type.getSimpleName()
                            + ".",
                    "Add @Qualifier(\"" + cluster + "\"). With Lombok, also add lombok.copyableAnnotations += "
                            + Qualifier.class.getName()
                            + " to lombok.config. If you do mean the primary's, name that bean, as in @Qualifier(\"kafkaTemplate\").");
        });
    }

    /** By the injection point's name, or else by the qualifier of the bean that it is for. */
    private static Optional<ClusterName> meantFor(ConfigurableListableBeanFactory beans, String bean, String name) {
        ClusterBeans clusterBeans = new ClusterBeans(beans);
        Optional<ClusterName> named = beans.containsBeanDefinition(name)
                ? Optional.of(clusterBeans.clusterOf(name))
                : clusterBeans.qualified().stream()
                        .filter(each -> name.matches(each.beanName("") + "([A-Z].*)?"))
                        .max(Comparator.comparingInt(each -> each.label().length()));
        Class<?> owner = beans.getType(bean, false);
        return named.filter(cluster -> !cluster.isPrimary())
                .or(() -> Optional.of(bean)
                        .filter(any -> owner != null && WRITERS.stream().anyMatch(type -> type.isAssignableFrom(owner)))
                        .map(clusterBeans::clusterOf)
                        .filter(cluster -> !cluster.isPrimary()));
    }

    private static boolean isAutowired(AnnotatedElement element) {
        return Arrays.stream(element.getDeclaredAnnotations())
                .anyMatch(annotation -> annotation instanceof Autowired
                        || annotation.annotationType().getName().equals("jakarta.inject.Inject"));
    }

    private static boolean isQualified(AnnotatedElement element) {
        MergedAnnotations annotations = MergedAnnotations.from(element);
        return annotations.isPresent(Qualifier.class)
                || annotations.isPresent(Value.class)
                || annotations.isPresent("jakarta.inject.Qualifier");
    }
}
