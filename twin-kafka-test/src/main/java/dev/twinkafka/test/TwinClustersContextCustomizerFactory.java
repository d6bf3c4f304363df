package dev.twinkafka.test;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.support.DefaultSingletonBeanRegistry;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.core.env.MapPropertySource;
import org.springframework.test.context.ContextConfigurationAttributes;
import org.springframework.test.context.ContextCustomizer;
import org.springframework.test.context.ContextCustomizerFactory;
import org.springframework.test.context.MergedContextConfiguration;
import org.springframework.test.context.TestContextAnnotationUtils;

/** Finds {@link EnableTwinClusters} on a test class. */
final class TwinClustersContextCustomizerFactory implements ContextCustomizerFactory {

    @Override
    public @Nullable ContextCustomizer createContextCustomizer(
            Class<?> testClass, List<ContextConfigurationAttributes> attributes) {
        EnableTwinClusters annotation =
                TestContextAnnotationUtils.findMergedAnnotation(testClass, EnableTwinClusters.class);
        return annotation == null ? null : new Customizer(annotation);
    }

    /** A record, because Spring shares a context between tests whose customizers are equal. */
    private record Customizer(EnableTwinClusters annotation) implements ContextCustomizer {

        private static final String NAME = "twinClusters";

        @Override
        public void customizeContext(ConfigurableApplicationContext context, MergedContextConfiguration merged) {
            TwinClusters clusters = TwinClusters.start();
            DefaultSingletonBeanRegistry beans = (DefaultSingletonBeanRegistry) context.getBeanFactory();
            beans.registerSingleton(NAME, clusters);
            // Registered first, so destroyed last: the application's clients close while the brokers are up.
            beans.registerDisposableBean(NAME, clusters::close);
            Stream.of(annotation.clusters()).forEach(clusters::add);
            context.getEnvironment().getPropertySources().addFirst(new MapPropertySource(NAME, properties(clusters)));
        }

        private Map<String, Object> properties(TwinClusters clusters) {
            Map<String, Object> properties = new HashMap<>(clusters.properties());
            // An address for one client wins over the common one, and would take a test to a real cluster.
            clusters.properties().forEach((key, address) -> {
                properties.put(key.replace(".kafka.bootstrap", ".kafka.producer.bootstrap"), address);
                properties.put(key.replace(".kafka.bootstrap", ".kafka.consumer.bootstrap"), address);
            });
            if (annotation.registries()) {
                properties.putAll(clusters.registryProperties());
            }
            return properties;
        }
    }
}
