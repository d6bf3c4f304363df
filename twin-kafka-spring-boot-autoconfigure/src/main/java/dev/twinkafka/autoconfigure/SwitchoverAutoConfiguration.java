package dev.twinkafka.autoconfigure;

import dev.twinkafka.internal.actuate.SwitchoverHealthIndicator;
import dev.twinkafka.internal.autoconfigure.cluster.ClusterBeanDefinitions;
import dev.twinkafka.internal.autoconfigure.cluster.ClusterWiring;
import dev.twinkafka.internal.autoconfigure.route.ManagedBridges;
import dev.twinkafka.internal.autoconfigure.switchover.FollowingBeansPostProcessor;
import dev.twinkafka.internal.autoconfigure.switchover.FollowingContainers;
import dev.twinkafka.internal.autoconfigure.switchover.SwitchoverKeys;
import dev.twinkafka.internal.autoconfigure.switchover.SwitchoverStartup;
import dev.twinkafka.internal.cluster.Clusters;
import dev.twinkafka.internal.environment.SettingReader;
import dev.twinkafka.internal.operations.move.ApplicationSwitchover;
import dev.twinkafka.internal.runtime.BridgeEngine;
import dev.twinkafka.internal.schema.Schemas;
import dev.twinkafka.internal.switchover.Follower;
import dev.twinkafka.internal.switchover.protocol.Participant;
import java.util.UUID;
import java.util.stream.Stream;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.beans.factory.support.BeanDefinitionRegistry;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.context.ApplicationContext;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Conditional;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Import;
import org.springframework.context.annotation.ImportBeanDefinitionRegistrar;
import org.springframework.core.env.Environment;
import org.springframework.core.type.AnnotationMetadata;
import org.springframework.util.function.SingletonSupplier;

/** Has the application's plain Kafka beans follow the active cluster, once {@code twin-kafka.switchover.name} is set. */
@AutoConfiguration(after = BridgesAutoConfiguration.class)
@Conditional(SwitchoverKeys.class)
public final class SwitchoverAutoConfiguration {

    @Bean
    static FollowingBeansPostProcessor twinKafkaFollowingBeansPostProcessor(ConfigurableListableBeanFactory beans) {
        return new FollowingBeansPostProcessor(beans);
    }

    @Bean
    FollowingContainers twinKafkaFollowingContainers(ConfigurableListableBeanFactory beans) {
        return new FollowingContainers(beans);
    }

    @Bean
    Follower twinKafkaFollower(
            ConfigurableApplicationContext context, ClusterWiring wiring, FollowingContainers containers) {
        SettingReader reader = new SettingReader(context.getEnvironment());
        String host = reader.text("twin-kafka.instance-id")
                .orElseGet(() -> context.getEnvironment()
                        .getProperty(
                                "HOSTNAME", "pid-" + ProcessHandle.current().pid()));
        Follower follower = new Follower(
                SwitchoverKeys.read(context.getEnvironment(), wiring),
                new Follower.Application(
                        new Participant.Identity(
                                host + "-" + UUID.randomUUID().toString().substring(0, 8),
                                reader.text("spring.application.name").orElse("application"),
                                isObserver(context)),
                        containers,
                        context.getBeanProvider(Schemas.class)::getObject,
                        context::publishEvent,
                        wiring.retirements()::learn));
        Stream.of(false, true)
                .forEach(
                        side -> wiring.cluster(follower.settings().cluster(side).clusterName())
                                .standingBy(() -> follower.isStandingBy(side)));
        return follower;
    }

    private static boolean isObserver(ApplicationContext context) {
        return context.getBeanNamesForType(SwitchoverKeys.Observer.class, false, false).length > 0;
    }

    @Bean
    ApplicationSwitchover twinKafkaSwitchover(
            Follower follower, Clusters clusters, ObjectProvider<BridgeEngine> bridges) {
        return new ApplicationSwitchover(
                follower, clusters, () -> bridges.getObject().routes());
    }

    /**
     * It must not depend on the routes' bean. Spring would stop it in that bean's phase and count it there, and so would not
     * wait for the listeners of that phase.
     */
    @Bean
    SwitchoverStartup twinKafkaSwitchoverStartup(
            ConfigurableApplicationContext context,
            FollowingBeansPostProcessor factories,
            Follower follower,
            FollowingContainers containers,
            ApplicationSwitchover switchover,
            ObjectProvider<ManagedBridges> bridges) {
        return new SwitchoverStartup(
                context,
                factories,
                follower,
                containers,
                SingletonSupplier.of(() -> switchover.watches().stream()
                        .map(job -> bridges.getObject().scheduler().schedule("switchover", job))
                        .toList())::get,
                !isObserver(context) || bridges.getObject().isAutoStartup());
    }

    @Configuration(proxyBeanMethods = false)
    @Import(HealthConfiguration.Registrar.class)
    @Conditional(SwitchoverKeys.class)
    static final class HealthConfiguration {

        record Registrar(Environment environment) implements ImportBeanDefinitionRegistrar {
            @Override
            public void registerBeanDefinitions(AnnotationMetadata metadata, BeanDefinitionRegistry registry) {
                new ClusterBeanDefinitions(registry, environment, HealthConfiguration.class)
                        .health("switchover", "indicator");
            }
        }

        static SwitchoverHealthIndicator indicator(ApplicationSwitchover switchover) {
            return new SwitchoverHealthIndicator(switchover);
        }
    }
}
