package dev.twinkafka.autoconfigure;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.twinkafka.test.LocalCluster;
import dev.twinkafka.test.TwinClusters;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.micrometer.observation.ObservationRegistry;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Queue;
import java.util.UUID;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Qualifier;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.kafka.autoconfigure.metrics.KafkaMetricsAutoConfiguration;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.kafka.annotation.BackOff;
import org.springframework.kafka.annotation.KafkaListener;
import org.springframework.kafka.annotation.RetryableTopic;
import org.springframework.kafka.config.KafkaListenerEndpointRegistry;
import org.springframework.kafka.config.TopicBuilder;
import org.springframework.kafka.core.KafkaAdmin;
import org.springframework.kafka.core.KafkaTemplate;
import org.springframework.kafka.listener.DeadLetterPublishingRecoverer;
import org.springframework.kafka.listener.DefaultErrorHandler;
import org.springframework.messaging.handler.annotation.SendTo;
import org.springframework.util.Assert;
import org.springframework.util.backoff.FixedBackOff;

/** What a secondary listener sends, and the topics that it needs, stay on the secondary. */
class ClusterListenersTests {

    private static final String FACTORY = "secondaryKafkaListenerContainerFactory";

    private final TwinClusters brokers = TwinClusters.shared();

    private final String topic = "listeners-" + UUID.randomUUID();

    private final ApplicationContextRunner runner = ClusterContexts.at(
                    brokers.primary().bootstrapServers(), brokers.secondary().bootstrapServers())
            .withPropertyValues("topic=" + topic, "secondary.kafka.consumer.auto-offset-reset=earliest");

    @Test
    void eachTopicIsCreatedOnItsOwnCluster() {
        runner.withUserConfiguration(Topics.class)
                .run(context -> await().untilAsserted(() -> {
                    assertThat(topics(brokers.primary())).containsExactlyInAnyOrder("-both", "-plain");
                    assertThat(topics(brokers.secondary())).containsExactlyInAnyOrder("-both", "-grouped");
                }));
    }

    @Test
    void repliesAndDeadLettersStayOnTheSecondaryAndItsClientsAreTagged() {
        List.of("", "-reply", "-dlt").forEach(suffix -> brokers.secondary().createTopic(topic + suffix, 1));
        runner.withUserConfiguration(Replying.class)
                .withConfiguration(AutoConfigurations.of(KafkaMetricsAutoConfiguration.class))
                .withBean(SimpleMeterRegistry.class)
                .run(context -> {
                    send(context, "good");
                    send(context, "bad");
                    await().atMost(Duration.ofSeconds(30))
                            .untilAsserted(() -> assertThat(context.getBean(Replying.class).seen)
                                    .containsExactlyInAnyOrder("GOOD", "bad"));
                    assertThat(topics(brokers.primary())).isEmpty();
                    assertThat(context.getBean(MeterRegistry.class).getMeters())
                            .filteredOn(meter -> meter.getId().getName().startsWith("kafka."))
                            .isNotEmpty()
                            .allMatch(meter -> "secondary".equals(meter.getId().getTag("cluster")));
                });
    }

    @Test
    void retryTopicsFollowTheListener() {
        runner.withBean(Retrying.class).run(context -> {
            send(context, "bad");
            await().atMost(Duration.ofSeconds(30))
                    .untilAsserted(() ->
                            assertThat(context.getBean(Retrying.class).seen).containsExactly(topic, topic + "-retry"));
            assertThat(topics(brokers.secondary())).contains("-retry", "-dlt");
            assertThat(topics(brokers.primary())).isEmpty();
        });
    }

    @Test
    void bootsRetrySettingsApplyToTheirOwnSidesListeners() {
        ApplicationContextRunner idle = runner.withBean(Idle.class);
        idle.withPropertyValues("spring.kafka.retry.topic.enabled=true")
                .run(context -> assertThat(context.getBean(KafkaListenerEndpointRegistry.class)
                                .getListenerContainerIds())
                        .containsExactlyInAnyOrder("a", "a-retry", "a-dlt", "b"));
        idle.withPropertyValues("secondary.kafka.retry.topic.enabled=true")
                .run(context -> assertThat(context.getBean(KafkaListenerEndpointRegistry.class)
                                .getListenerContainerIds())
                        .containsExactlyInAnyOrder("a", "b", "b-retry", "b-dlt"));
    }

    @Test
    void observedSendsAreNotHeldUpByAClusterThatIsDown() {
        brokers.secondary().createTopic(topic, 1);
        runner.withBean(ObservationRegistry.class, () -> {
                    ObservationRegistry registry = ObservationRegistry.create();
                    registry.observationConfig().observationHandler(observation -> true);
                    return registry;
                })
                .withPropertyValues(
                        "spring.kafka.bootstrap-servers=127.0.0.1:" + LocalCluster.freePort(),
                        "spring.kafka.producer.properties.max.block.ms=100",
                        "spring.kafka.template.observation-enabled=true",
                        "secondary.kafka.template.observation-enabled=true")
                .run(context -> {
                    // Spring Kafka's own admin would wait a minute for the cluster id.
                    await().atMost(Duration.ofSeconds(20))
                            .untilAsserted(() -> assertThatThrownBy(() -> context.getBean(KafkaTemplate.class)
                                            .send(topic, "v")
                                            .get())
                                    .hasStackTraceContaining("100 ms"));
                    send(context, "v");
                    KafkaAdmin admin = context.getBean("secondaryKafkaTemplate", KafkaTemplate.class)
                            .getKafkaAdmin();
                    await().untilAsserted(() -> assertThat(admin.clusterId())
                            .isEqualTo(brokers.secondary().clusterId()));
                });
    }

    @SuppressWarnings("unchecked")
    private void send(ApplicationContext context, String value) {
        context.getBean("secondaryKafkaTemplate", KafkaTemplate.class)
                .send(topic, value)
                .join();
    }

    private List<String> topics(LocalCluster cluster) throws Exception {
        return cluster.admin().listTopics().names().get().stream()
                .filter(name -> name.startsWith(topic))
                .map(name -> name.substring(topic.length()))
                .toList();
    }

    static class Topics {
        @Value("${topic}")
        private String topic;

        @Bean
        KafkaAdmin.NewTopics plain() {
            return new KafkaAdmin.NewTopics(
                    TopicBuilder.name(topic + "-plain").build(),
                    TopicBuilder.name(topic + "-both").build());
        }

        @Bean
        @Qualifier("secondary")
        NewTopic single() {
            return TopicBuilder.name(topic + "-both").build();
        }

        @Bean
        @Qualifier("secondary")
        KafkaAdmin.NewTopics grouped() {
            return new KafkaAdmin.NewTopics(
                    TopicBuilder.name(topic + "-grouped").build());
        }
    }

    static class Replying {
        final Queue<String> seen = new ConcurrentLinkedQueue<>();

        @Bean
        static DefaultErrorHandler plainHandler(KafkaTemplate<?, ?> template) {
            return new DefaultErrorHandler(new DeadLetterPublishingRecoverer(template), new FixedBackOff(0, 0));
        }

        @Bean
        @Qualifier("secondary")
        static DefaultErrorHandler qualifiedHandler(@Qualifier("secondary") KafkaTemplate<?, ?> template) {
            return plainHandler(template);
        }

        @KafkaListener(topics = "${topic}", groupId = "${topic}", containerFactory = FACTORY)
        @SendTo("${topic}-reply")
        String answer(String value) {
            Assert.isTrue(value.equals("good"), "Refused on purpose");
            return value.toUpperCase(Locale.ROOT);
        }

        @KafkaListener(
                topics = {"${topic}-reply", "${topic}-dlt"},
                groupId = "${topic}-results",
                containerFactory = FACTORY)
        void collect(String value) {
            seen.add(value);
        }
    }

    static class Retrying {
        final Queue<String> seen = new ConcurrentLinkedQueue<>();

        @RetryableTopic(attempts = "2", backOff = @BackOff(delay = 10))
        @KafkaListener(topics = "${topic}", groupId = "${topic}", containerFactory = FACTORY)
        void listen(ConsumerRecord<String, String> record) {
            seen.add(record.topic());
            Assert.isTrue(record.topic().endsWith("-retry"), "Refused on purpose");
        }
    }

    static class Idle {
        @KafkaListener(id = "a", topics = "${topic}", autoStartup = "false")
        void primary(String value) {}

        @KafkaListener(id = "b", topics = "${topic}", autoStartup = "false", containerFactory = FACTORY)
        void secondary(String value) {}
    }
}
