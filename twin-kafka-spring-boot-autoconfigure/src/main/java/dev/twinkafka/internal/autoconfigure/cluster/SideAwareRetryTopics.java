package dev.twinkafka.internal.autoconfigure.cluster;

import dev.twinkafka.cluster.Side;
import dev.twinkafka.internal.config.InvalidSettingException;
import java.util.Collection;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.kafka.clients.admin.NewTopic;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.beans.factory.annotation.Qualifier;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.kafka.config.AbstractKafkaListenerContainerFactory;
import org.springframework.kafka.config.KafkaListenerContainerFactory;
import org.springframework.kafka.config.KafkaListenerEndpointRegistrar;
import org.springframework.kafka.config.MethodKafkaListenerEndpoint;
import org.springframework.kafka.core.KafkaOperations;
import org.springframework.kafka.core.KafkaTemplate;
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
public final class SideAwareRetryTopics extends RetryTopicComponentFactory {

    private static final Logger LOG = LoggerFactory.getLogger(SideAwareRetryTopics.class);

    private final ConfigurableListableBeanFactory beans;

    private final SideBeans sides;

    /** The configuration of the secondary listener that is being registered. Spring Kafka registers one at a time. */
    private @Nullable RetryTopicConfiguration onSecondary;

    public SideAwareRetryTopics(ConfigurableListableBeanFactory beans) {
        this.beans = beans;
        this.sides = new SideBeans(beans);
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
                Side side = factory instanceof AbstractKafkaListenerContainerFactory<?, ?, ?> known
                        ? sides.sideOfFactory(known.getConsumerFactory()).orElse(Side.PRIMARY)
                        : Side.PRIMARY;
                RetryTopicConfiguration configuration = found;
                if (belongsTo(side.other(), found)) {
                    endpointProcessor.accept(endpoint);
                    configuration = replacement(found, side, endpoint).orElse(null);
                }
                if (configuration == null) {
                    registrar.registerEndpoint(endpoint, factory);
                    return;
                }
                DisabledClientCheck.requireProducer(
                        template(configuration), "The retry topic of listener '" + endpoint.getId() + "'");
                onSecondary = side == Side.SECONDARY ? configuration : null;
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
                RetryTopicConfiguration configuration = onSecondary;
                super.processRegisteredDestinations(
                        configuration == null ? createOnPrimary : topics -> declareOnSecondary(topics, configuration),
                        context);
            }
        };
    }

    /** An annotation's configuration is the listener's own and gets that side's template. A bean's stays with its side. */
    private Optional<RetryTopicConfiguration> replacement(
            RetryTopicConfiguration found, Side side, MethodKafkaListenerEndpoint<?, ?> endpoint) {
        Collection<RetryTopicConfiguration> declared =
                beans.getBeansOfType(RetryTopicConfiguration.class).values();
        if (!declared.contains(found)) {
            KafkaOperations<?, ?> template = sides.<KafkaOperations<?, ?>>unique(side, KafkaOperations.class)
                    .orElseThrow(() -> new InvalidSettingException(
                            "Listener '" + endpoint.getId() + "' reads the " + side.label()
                                    + " cluster, but its retries would go to the other one.",
                            "Name one of the " + side.label()
                                    + " cluster's templates in @RetryableTopic(kafkaTemplate = ...)."));
            found.getDestinationTopicProperties().forEach(topic -> SpringInternals.setTemplate(topic, template));
            return Optional.of(found);
        }
        String[] topics = endpoint.getTopics().toArray(String[]::new);
        Optional<RetryTopicConfiguration> own = declared.stream()
                .filter(each -> belongsTo(side, each) && each.hasConfigurationForTopics(topics))
                .findFirst();
        if (own.isEmpty()) {
            LOG.info(
                    "Listener '{}' on the {} cluster has no retry topics: those that are configured are on the other cluster",
                    endpoint.getId(),
                    side.label());
        }
        return own;
    }

    private boolean belongsTo(Side side, RetryTopicConfiguration configuration) {
        return template(configuration) instanceof KafkaTemplate<?, ?> template
                && sides.sideOfFactory(template.getProducerFactory()).equals(Optional.of(side));
    }

    private static KafkaOperations<?, ?> template(RetryTopicConfiguration configuration) {
        return new DestinationTopic(
                        "", configuration.getDestinationTopicProperties().get(0))
                .getKafkaOperations();
    }

    private void declareOnSecondary(Collection<String> topics, RetryTopicConfiguration configuration) {
        for (String topic : topics) {
            String name = topic + "-secondaryTopicRegistrationBean";
            NewTopic wanted = SpringInternals.retryTopic(configuration, topic);
            if (wanted != null && !beans.containsBean(name)) {
                beans.registerSingleton(
                        name, new SecondaryRetryTopic(topic, wanted.numPartitions(), wanted.replicationFactor()));
            }
        }
    }

    @Qualifier(SideBeans.QUALIFIER)
    private static final class SecondaryRetryTopic extends TopicForRetryable {
        SecondaryRetryTopic(String topic, int partitions, short replicas) {
            super(topic, partitions, replicas);
        }
    }
}
