package dev.twinkafka.internal.autoconfigure.cluster;

import dev.twinkafka.internal.cluster.settings.ClusterName;
import dev.twinkafka.internal.config.InvalidSettingException;
import java.util.Collection;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.kafka.clients.admin.NewTopic;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.kafka.config.AbstractKafkaListenerContainerFactory;
import org.springframework.kafka.config.KafkaListenerContainerFactory;
import org.springframework.kafka.config.KafkaListenerEndpointRegistrar;
import org.springframework.kafka.config.MethodKafkaListenerEndpoint;
import org.springframework.kafka.core.KafkaOperations;
import org.springframework.kafka.retrytopic.DefaultDestinationTopicProcessor;
import org.springframework.kafka.retrytopic.DestinationTopic;
import org.springframework.kafka.retrytopic.DestinationTopicProcessor;
import org.springframework.kafka.retrytopic.DestinationTopicResolver;
import org.springframework.kafka.retrytopic.ListenerContainerFactoryConfigurer;
import org.springframework.kafka.retrytopic.ListenerContainerFactoryResolver;
import org.springframework.kafka.retrytopic.RetryTopicComponentFactory;
import org.springframework.kafka.retrytopic.RetryTopicConfiguration;
import org.springframework.kafka.retrytopic.RetryTopicConfigurer;
import org.springframework.kafka.retrytopic.RetryTopicNamesProviderFactory;
import org.springframework.kafka.support.TopicForRetryable;

/**
 * Keeps a listener's retry and dead-letter topics on the cluster that it reads. Spring Kafka picks the template, the
 * configuration and the admin without regard to the listener, so retries would go where nothing reads them.
 */
public final class ClusterAwareRetryTopics extends RetryTopicComponentFactory {

    private static final Logger LOG = LoggerFactory.getLogger(ClusterAwareRetryTopics.class);

    private final ConfigurableListableBeanFactory beans;

    private final ClusterBeans clusterBeans;

    private record Listener(ClusterName cluster, RetryTopicConfiguration configuration) {}

    /** The listener that is being registered, unless it reads the primary. Spring Kafka registers one at a time. */
    private @Nullable Listener registering;

    public ClusterAwareRetryTopics(ConfigurableListableBeanFactory beans) {
        this.beans = beans;
        this.clusterBeans = new ClusterBeans(beans);
    }

    @Override
    public RetryTopicConfigurer retryTopicConfigurer(
            DestinationTopicProcessor processor,
            ListenerContainerFactoryConfigurer configurer,
            ListenerContainerFactoryResolver resolver,
            RetryTopicNamesProviderFactory names) {
        return new RetryTopicConfigurer(processor, resolver, configurer, names) {
            @Override
            public void processMainAndRetryListeners(
                    EndpointProcessor endpointProcessor,
                    MethodKafkaListenerEndpoint<?, ?> endpoint,
                    RetryTopicConfiguration found,
                    KafkaListenerEndpointRegistrar registrar,
                    @Nullable KafkaListenerContainerFactory<?> factory,
                    String defaultFactoryName) {
                ClusterName clusterName = factory instanceof AbstractKafkaListenerContainerFactory<?, ?, ?> known
                        ? clusterBeans
                                .clusterOfFactory(known.getConsumerFactory())
                                .orElse(ClusterName.PRIMARY)
                        : ClusterName.PRIMARY;
                RetryTopicConfiguration configuration = found;
                if (clusterOf(found).filter(other -> !other.equals(clusterName)).isPresent()) {
                    endpointProcessor.accept(endpoint);
                    configuration = replacement(found, clusterName, endpoint).orElse(null);
                }
                if (configuration == null) {
                    registrar.registerEndpoint(endpoint, factory);
                    return;
                }
                DisabledClientCheck.requireProducer(
                        template(configuration), "The retry topic of listener '" + endpoint.getId() + "'");
                registering = clusterName.isPrimary() ? null : new Listener(clusterName, configuration);
                super.processMainAndRetryListeners(
                        endpointProcessor, endpoint, configuration, registrar, factory, defaultFactoryName);
            }
        };
    }

    @Override
    public DestinationTopicProcessor destinationTopicProcessor(DestinationTopicResolver resolver) {
        return new DefaultDestinationTopicProcessor(resolver) {
            @Override
            public void processRegisteredDestinations(Consumer<Collection<String>> createOnPrimary, Context context) {
                Listener listener = registering;
                super.processRegisteredDestinations(
                        listener == null ? createOnPrimary : topics -> declare(topics, listener), context);
            }
        };
    }

    /** An annotation's configuration is the listener's own and gets that cluster's template. A bean's stays with its cluster. */
    private Optional<RetryTopicConfiguration> replacement(
            RetryTopicConfiguration found, ClusterName clusterName, MethodKafkaListenerEndpoint<?, ?> endpoint) {
        Collection<RetryTopicConfiguration> declared =
                beans.getBeansOfType(RetryTopicConfiguration.class).values();
        if (!declared.contains(found)) {
            KafkaOperations<?, ?> template = clusterBeans
                    .<KafkaOperations<?, ?>>unique(clusterName, KafkaOperations.class)
                    .orElseThrow(() -> new InvalidSettingException(
                            "Listener '" + endpoint.getId() + "' reads the " + clusterName.label()
                                    + " cluster, but its retries would go to another one.",
                            "Name one of the " + clusterName.label()
                                    + " cluster's templates in @RetryableTopic(kafkaTemplate = ...)."));
            found.getDestinationTopicProperties().forEach(topic -> SpringInternals.setTemplate(topic, template));
            return Optional.of(found);
        }
        String[] topics = endpoint.getTopics().toArray(String[]::new);
        Optional<RetryTopicConfiguration> own = declared.stream()
                .filter(each ->
                        clusterOf(each).equals(Optional.of(clusterName)) && each.hasConfigurationForTopics(topics))
                .findFirst();
        if (own.isEmpty()) {
            LOG.info(
                    "Listener '{}' on the {} cluster has no retry topics: those that are configured are on another cluster",
                    endpoint.getId(),
                    clusterName.label());
        }
        return own;
    }

    private Optional<ClusterName> clusterOf(RetryTopicConfiguration configuration) {
        return clusterBeans.clusterOfFactory(ClusterBeans.producersOf(template(configuration)));
    }

    private static KafkaOperations<?, ?> template(RetryTopicConfiguration configuration) {
        return new DestinationTopic(
                        "", configuration.getDestinationTopicProperties().get(0))
                .getKafkaOperations();
    }

    private void declare(Collection<String> topics, Listener listener) {
        for (String topic : topics) {
            String name = topic + "-" + listener.cluster().beanName("TopicRegistrationBean");
            NewTopic wanted = SpringInternals.retryTopic(listener.configuration(), topic);
            if (wanted != null && !beans.containsBean(name)) {
                beans.registerSingleton(name, new RetryTopic(wanted, listener.cluster()));
            }
        }
    }

    private static final class RetryTopic extends TopicForRetryable implements ClusterBeans.OfCluster {

        private final ClusterName cluster;

        RetryTopic(NewTopic topic, ClusterName cluster) {
            super(topic.name(), topic.numPartitions(), topic.replicationFactor());
            this.cluster = cluster;
        }

        @Override
        public ClusterName cluster() {
            return cluster;
        }
    }
}
