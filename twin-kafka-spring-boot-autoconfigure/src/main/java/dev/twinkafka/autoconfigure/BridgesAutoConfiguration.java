package dev.twinkafka.autoconfigure;

import dev.twinkafka.internal.actuate.BridgesEndpoint;
import dev.twinkafka.internal.actuate.BridgesHealthIndicator;
import dev.twinkafka.internal.actuate.SwitchoverEndpoint;
import dev.twinkafka.internal.autoconfigure.cluster.ClusterBeanDefinitions;
import dev.twinkafka.internal.autoconfigure.cluster.ClusterWiring;
import dev.twinkafka.internal.autoconfigure.route.DeclaredRoutes;
import dev.twinkafka.internal.autoconfigure.route.ManagedBridges;
import dev.twinkafka.internal.autoconfigure.switchover.SwitchoverKeys;
import dev.twinkafka.internal.cluster.Clusters;
import dev.twinkafka.internal.cluster.settings.HeaderNames;
import dev.twinkafka.internal.config.InvalidSettingException;
import dev.twinkafka.internal.environment.SettingReader;
import dev.twinkafka.internal.operations.move.ApplicationSwitchover;
import dev.twinkafka.internal.runtime.BridgeEngine;
import dev.twinkafka.internal.runtime.BridgeServices;
import dev.twinkafka.internal.schema.Schemas;
import dev.twinkafka.internal.tracing.BridgeTracing;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.composite.CompositeMeterRegistry;
import io.micrometer.observation.ObservationRegistry;
import io.micrometer.tracing.propagation.Propagator;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.support.BeanDefinitionRegistry;
import org.springframework.boot.actuate.autoconfigure.endpoint.condition.ConditionalOnAvailableEndpoint;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.context.ApplicationContext;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Import;
import org.springframework.context.annotation.ImportBeanDefinitionRegistrar;
import org.springframework.core.env.Environment;
import org.springframework.core.type.AnnotationMetadata;

/** Turns every declared bridge into a running route. */
@AutoConfiguration(after = {ClustersAutoConfiguration.class, SchemaRegistryAutoConfiguration.class})
public final class BridgesAutoConfiguration {

    @Bean
    ManagedBridges twinKafkaBridges(
            ConfigurableApplicationContext context, Clusters clusters, Schemas schemas, ClusterWiring wiring) {
        SettingReader settings = new SettingReader(context.getEnvironment());
        return new ManagedBridges(
                new DeclaredRoutes(context, clusters, schemas)::gather,
                () -> new BridgeServices(
                        clusters,
                        schemas,
                        context.getBeanProvider(MeterRegistry.class).getIfUnique(CompositeMeterRegistry::new),
                        tracing(context),
                        instanceId(settings)),
                clusters,
                wiring.retirements(),
                settings.flag("twin-kafka.auto-startup").orElse(true));
    }

    private static @Nullable String instanceId(SettingReader settings) {
        String id = settings.name("twin-kafka.instance-id").orElse(null);
        if (id != null && !id.matches("[A-Za-z0-9._-]{1,150}")) {
            throw InvalidSettingException.of(
                    "twin-kafka.instance-id",
                    id,
                    "Kafka does not take it as a member's name",
                    "Use up to 150 letters, digits, '.', '_' and '-'.");
        }
        return id;
    }

    private static BridgeTracing tracing(ApplicationContext context) {
        ObservationRegistry observations =
                context.getBeanProvider(ObservationRegistry.class).getIfUnique();
        Propagator propagator = context.getBeanProvider(Propagator.class).getIfUnique();
        return observations == null
                        || propagator == null
                        || !propagator.fields().contains(HeaderNames.STANDARD_TRACEPARENT)
                ? BridgeTracing.OFF
                : new BridgeTracing(
                        observations,
                        true,
                        context.getEnvironment()
                                .getProperty("management.tracing.sampling.probability", Double.class, 0.1));
    }

    @Configuration(proxyBeanMethods = false)
    @Import(HealthConfiguration.Registrar.class)
    static final class HealthConfiguration {

        record Registrar(Environment environment) implements ImportBeanDefinitionRegistrar {
            @Override
            public void registerBeanDefinitions(AnnotationMetadata metadata, BeanDefinitionRegistry registry) {
                new ClusterBeanDefinitions(registry, environment, HealthConfiguration.class)
                        .health("bridges", "indicator");
            }
        }

        static BridgesHealthIndicator indicator(BridgeEngine bridges, ClusterWiring wiring) {
            return new BridgesHealthIndicator(bridges, wiring::cluster);
        }
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(ConditionalOnAvailableEndpoint.class)
    static final class EndpointConfiguration {

        @Bean
        @ConditionalOnAvailableEndpoint
        BridgesEndpoint bridgesEndpoint(BridgeEngine bridges) {
            return new BridgesEndpoint(bridges);
        }

        /** It needs no name, since it can move any. */
        @Bean
        @ConditionalOnAvailableEndpoint
        SwitchoverEndpoint switchoverEndpoint(
                ApplicationContext context, ObjectProvider<ApplicationSwitchover> switchover) {
            return new SwitchoverEndpoint(switchover.getIfAvailable(), SwitchoverKeys.requests(context));
        }
    }
}
