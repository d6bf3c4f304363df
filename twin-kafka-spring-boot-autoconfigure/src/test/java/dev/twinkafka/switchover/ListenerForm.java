package dev.twinkafka.switchover;

import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.CooperativeStickyAssignor;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.springframework.context.ApplicationContext;
import org.springframework.kafka.config.ConcurrentKafkaListenerContainerFactory;
import org.springframework.kafka.config.KafkaListenerEndpointRegistry;
import org.springframework.kafka.config.MethodKafkaListenerEndpoint;
import org.springframework.kafka.core.ConsumerFactory;
import org.springframework.kafka.listener.ContainerProperties;
import org.springframework.kafka.listener.ContainerProperties.AckMode;
import org.springframework.kafka.listener.DefaultErrorHandler;
import org.springframework.kafka.support.TopicPartitionOffset;
import org.springframework.kafka.transaction.KafkaTransactionManager;
import org.springframework.messaging.handler.annotation.support.DefaultMessageHandlerMethodFactory;
import org.springframework.util.backoff.FixedBackOff;

/** The ways in which Spring Kafka acknowledges, commits, filters, recovers, pauses and is given partitions. */
public enum ListenerForm {
    DEFAULT("plain", setup -> {}),
    RECORD("plain", setup -> setup.acks(AckMode.RECORD)),
    TIME("plain", setup -> setup.acks(AckMode.TIME).setAckTime(60_000)),
    COUNT("plain", setup -> setup.acks(AckMode.COUNT).setAckCount(1_000)),
    COUNT_TIME("plain", setup -> setup.acks(AckMode.COUNT_TIME).setAckCount(37)),
    MANUAL("acknowledging", setup -> setup.acks(AckMode.MANUAL)),
    MANUAL_IMMEDIATE("acknowledging", setup -> setup.acks(AckMode.MANUAL_IMMEDIATE)),
    COMMITS_ITSELF("committing", setup -> setup.acks(AckMode.MANUAL)),
    ACKNOWLEDGES_ON_ANOTHER_THREAD("onAnotherThread", setup -> setup.acks(AckMode.MANUAL)),
    ACKNOWLEDGES_OUT_OF_ORDER("outOfOrder", setup -> setup.acks(AckMode.MANUAL).setAsyncAcks(true)),
    RETURNS_A_FUTURE("future", setup -> setup.properties().setAwaitAsyncResultsOnStop(true)),
    RETURNS_A_MONO("mono", setup -> setup.properties().setAwaitAsyncResultsOnStop(true)),
    AUTO_COMMIT("plain", setup -> setup.consumer.put("enable.auto.commit", "true")),
    ASYNCHRONOUS_COMMITS("plain", setup -> setup.properties().setSyncCommits(false)),
    ASYNCHRONOUS_COMMITS_THAT_FAIL("plain", setup -> {
        setup.properties().setSyncCommits(false);
        setup.failsCommits = true;
    }),
    FIX_TX_OFFSETS("plain", setup -> setup.properties().setFixTxOffsets(true)),
    FIX_TX_OFFSETS_AND_STOP_IMMEDIATE("plain", setup -> {
        setup.properties().setFixTxOffsets(true);
        setup.properties().setStopImmediate(true);
    }),
    FIX_TX_OFFSETS_PAUSED_IN_A_POLL("plain", setup -> {
        setup.properties().setFixTxOffsets(true);
        setup.properties().setPauseImmediate(true);
        setup.paused = true;
    }),
    TRANSACTION("plain", Setup::transactional),
    TRANSACTION_THAT_ROLLS_BACK("failingOnce", setup -> setup.transactional().setFixTxOffsets(true)),
    TRANSACTION_AND_STOP_IMMEDIATE("plain", setup -> {
        setup.transactional().setFixTxOffsets(true);
        setup.properties().setStopImmediate(true);
    }),
    AUTO_COMMIT_PAUSED_IN_A_POLL("plain", setup -> {
        setup.consumer.putAll(Map.of("enable.auto.commit", "true", "auto.commit.interval.ms", "100"));
        setup.properties().setPauseImmediate(true);
        setup.paused = true;
    }),
    ACKNOWLEDGES_EVERY_SEVENTH("collecting", setup -> setup.acks(AckMode.MANUAL)),
    MANUAL_AND_FILTER("acknowledging", setup -> setup.filtered().acks(AckMode.MANUAL)),
    MANUAL_AND_INTERCEPTOR("acknowledging", setup -> {
        setup.acks(AckMode.MANUAL);
        setup.factory.setRecordInterceptor((record, consumer) -> setup.discards(record) ? null : record);
    }),
    MANUAL_AND_RECOVERER("failingOnTheOddOne", setup -> {
        setup.acks(AckMode.MANUAL_IMMEDIATE);
        setup.factory.setCommonErrorHandler(new DefaultErrorHandler(
                (record, error) -> setup.listener.plain((String) record.value()), new FixedBackOff(0, 0)));
    }),
    NACK("nacking", setup -> setup.acks(AckMode.MANUAL).setPollTimeout(100)),
    RETRY_BY_SEEKING("failingOnce", setup -> setup.retrying().setSeekAfterError(true)),
    RETRY_FROM_MEMORY("failingOnce", setup -> setup.retrying().setSeekAfterError(false)),
    BATCH("batch", setup -> {}),
    BATCH_OF_THE_POLL("batchOfThePoll", setup -> {}),
    BATCH_FOR_EACH_PARTITION("batch", setup -> setup.properties().setSubBatchPerPartition(true)),
    BATCH_AUTO_COMMIT("batch", setup -> setup.consumer.put("enable.auto.commit", "true")),
    BATCH_MANUAL_AND_FILTER("batchAcknowledging", setup -> setup.filtered().acks(AckMode.MANUAL)),
    BATCH_TRANSACTION("batch", Setup::transactional),
    BATCH_RETRIED_WHOLE("batchFailingOnce", Setup::retrying),
    BATCH_RETRIED_PARTWAY("batchFailingPartway", Setup::retrying),
    MORE_THREADS_THAN_PARTITIONS("plain", setup -> setup.factory.setConcurrency(4)),
    COOPERATIVE("plain", setup -> {
        // With two classic members, Kafka can refuse the commit of one while the other joins or leaves.
        boolean classic = setup.consumer.get("group.protocol").equals("classic");
        setup.factory.setConcurrency(classic ? 1 : 2);
        if (classic) {
            setup.consumer.put("partition.assignment.strategy", CooperativeStickyAssignor.class.getName());
        }
    }),
    STATIC_MEMBER("plain", setup -> setup.consumer.put("group.instance.id", "fixed")),
    PATTERN("plain", setup -> {
        setup.endpoint.setTopics();
        setup.endpoint.setTopicPattern(Pattern.compile(setup.topic));
    }),
    ASSIGNED_PARTITIONS("plain", setup -> {
        setup.endpoint.setTopics();
        setup.endpoint.setTopicPartitions(
                new TopicPartitionOffset(setup.topic, 0), new TopicPartitionOffset(setup.topic, 1));
    }),
    OWN_METADATA(
            "plain",
            setup -> setup.properties()
                    .setOffsetAndMetadataProvider((listener, offset) -> new OffsetAndMetadata(offset, "mine")));

    /** One listener that is being put together. */
    public static final class Setup {

        final ConcurrentKafkaListenerContainerFactory<Object, Object> factory =
                new ConcurrentKafkaListenerContainerFactory<>();

        final MethodKafkaListenerEndpoint<Object, Object> endpoint = new MethodKafkaListenerEndpoint<>();

        final Properties consumer = new Properties();

        final String topic;

        final FormListener listener;

        final ApplicationContext context;

        boolean failsCommits;

        boolean paused;

        Setup(String topic, FormListener listener, ApplicationContext context) {
            this.topic = topic;
            this.listener = listener;
            this.context = context;
        }

        ContainerProperties properties() {
            return factory.getContainerProperties();
        }

        ContainerProperties acks(AckMode mode) {
            properties().setAckMode(mode);
            return properties();
        }

        @SuppressWarnings("unchecked")
        ContainerProperties transactional() {
            properties()
                    .setKafkaAwareTransactionManager(
                            context.getBean("kafkaTransactionManager", KafkaTransactionManager.class));
            return properties();
        }

        /** Discarding the odd one counts as processing it, once however often it comes. */
        boolean discards(ConsumerRecord<Object, Object> record) {
            boolean odd = record.value().equals(FormListener.ODD);
            if (odd) {
                listener.processed.put(FormListener.ODD, 1);
            }
            return odd;
        }

        Setup filtered() {
            factory.setRecordFilterStrategy(this::discards);
            return this;
        }

        DefaultErrorHandler retrying() {
            DefaultErrorHandler handler = new DefaultErrorHandler(new FixedBackOff(100, Long.MAX_VALUE));
            handler.setLogLevel(org.springframework.kafka.KafkaException.Level.TRACE);
            factory.setCommonErrorHandler(handler);
            return handler;
        }
    }

    private final String method;

    private final java.util.function.Consumer<Setup> customizer;

    ListenerForm(String method, java.util.function.Consumer<Setup> customizer) {
        this.method = method;
        this.customizer = customizer;
    }

    public boolean isUnordered() {
        return List.of("outOfOrder", "future", "mono").contains(method);
    }

    /** @param name its group and its id */
    @SuppressWarnings("unchecked")
    public Setup register(
            String name, String topic, String protocol, FormListener listener, ApplicationContext context) {
        Setup setup = new Setup(topic, listener, context);
        DefaultMessageHandlerMethodFactory methods = new DefaultMessageHandlerMethodFactory();
        methods.afterPropertiesSet();
        setup.endpoint.setMessageHandlerMethodFactory(methods);
        setup.endpoint.setId(name);
        setup.endpoint.setGroupId(name);
        setup.endpoint.setTopics(topic);
        setup.endpoint.setBean(listener);
        setup.endpoint.setMethod(Stream.of(FormListener.class.getMethods())
                .filter(each -> each.getName().equals(method))
                .findFirst()
                .orElseThrow());
        setup.endpoint.setConsumerProperties(setup.consumer);
        setup.consumer.putAll(Map.of("group.protocol", protocol, "max.poll.records", "20", "fetch.max.wait.ms", "200"));
        setup.factory.setBatchListener(method.startsWith("batch"));
        setup.factory.setApplicationContext(context);
        setup.factory.setApplicationEventPublisher(context);
        setup.factory.setConsumerFactory(context.getBean("kafkaConsumerFactory", ConsumerFactory.class));
        customizer.accept(setup);
        if (setup.properties().isFixTxOffsets()) {
            // Spring then asks for committed offsets, and at a stop that can wait out this timeout, past the
            // shutdown's.
            setup.consumer.put("default.api.timeout.ms", "10000");
        }
        context.getBean(KafkaListenerEndpointRegistry.class).registerListenerContainer(setup.endpoint, setup.factory);
        return setup;
    }
}
