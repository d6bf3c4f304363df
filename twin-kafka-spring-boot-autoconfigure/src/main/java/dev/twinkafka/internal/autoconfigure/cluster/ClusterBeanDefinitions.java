package dev.twinkafka.internal.autoconfigure.cluster;

import dev.twinkafka.internal.cluster.settings.ClusterName;
import dev.twinkafka.internal.environment.BootLine;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.springframework.beans.BeanUtils;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.annotation.Qualifier;
import org.springframework.beans.factory.support.AbstractBeanDefinition;
import org.springframework.beans.factory.support.AutowireCandidateQualifier;
import org.springframework.beans.factory.support.BeanDefinitionRegistry;
import org.springframework.beans.factory.support.RootBeanDefinition;
import org.springframework.core.env.Environment;

/**
 * Declares a bean for a cluster whose name only the configuration knows. Each is made by a static method that takes the
 * cluster's name first, so that Spring's AOT engine can generate the code for it.
 *
 * @param methods the class that has those methods
 */
public record ClusterBeanDefinitions(BeanDefinitionRegistry registry, Environment environment, Class<?> methods) {

    /**
     * A bean that is no default candidate, so plain injection and Boot's conditions never see it. It is a fallback, so the
     * application's own qualified bean wins, and one of the same name replaces it.
     */
    public void qualified(ClusterName cluster, String method) {
        if (!exists(cluster.beanName(method))) {
            RootBeanDefinition definition = definition(cluster, method);
            qualify(definition, cluster);
            definition.setFallback(true);
            registry.registerBeanDefinition(cluster.beanName(method), definition);
        }
    }

    public static void qualify(AbstractBeanDefinition definition, ClusterName cluster) {
        definition.setDefaultCandidate(false);
        definition.addQualifier(new AutowireCandidateQualifier(Qualifier.class, cluster.label()));
    }

    /** One cluster's health component. */
    public void health(ClusterName cluster, String primaryComponent, String method) {
        health(cluster.component(primaryComponent), () -> definition(cluster, method));
    }

    /** A health component of the whole application, whose method takes no cluster. */
    public void health(String component, String method) {
        health(component, () -> definition(method));
    }

    /** It takes its name from its bean. It is left out without the actuator, and where it is switched off or exists. */
    private void health(String component, Supplier<RootBeanDefinition> check) {
        Class<?> indicator = BootLine.CURRENT.healthIndicator();
        boolean enabled = environment.getProperty(
                "management.health." + component + ".enabled",
                Boolean.class,
                environment.getProperty("management.health.defaults.enabled", Boolean.class, true));
        if (indicator != null
                && enabled
                && Stream.of("", "HealthIndicator", "HealthContributor")
                        .noneMatch(suffix -> exists(component + suffix))) {
            RootBeanDefinition definition = new RootBeanDefinition(indicator);
            definition.getConstructorArgumentValues().addIndexedArgumentValue(0, check.get());
            registry.registerBeanDefinition(component + "HealthIndicator", definition);
        }
    }

    /** As Boot's conditions see it: an alias counts, and so does a parent context's bean. */
    private boolean exists(String name) {
        return ((BeanFactory) registry).containsBean(name);
    }

    private RootBeanDefinition definition(ClusterName cluster, String method) {
        RootBeanDefinition definition = definition(method);
        definition.getConstructorArgumentValues().addIndexedArgumentValue(0, cluster.label());
        return definition;
    }

    private RootBeanDefinition definition(String method) {
        RootBeanDefinition definition = new RootBeanDefinition(methods);
        definition.setUniqueFactoryMethodName(method);
        definition.setResolvedFactoryMethod(BeanUtils.findMethodWithMinimalParameters(methods, method));

        definition.setAutowireMode(AbstractBeanDefinition.AUTOWIRE_CONSTRUCTOR);
        definition.setDestroyMethodName(AbstractBeanDefinition.INFER_METHOD);
        return definition;
    }
}
