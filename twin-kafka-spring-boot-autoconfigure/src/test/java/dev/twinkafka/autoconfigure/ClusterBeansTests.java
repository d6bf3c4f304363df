package dev.twinkafka.autoconfigure;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.twinkafka.internal.autoconfigure.cluster.ClusterAwareRetryTopics;
import dev.twinkafka.internal.cluster.Cluster;
import dev.twinkafka.internal.cluster.Clusters;
import dev.twinkafka.internal.config.InvalidSettingException;
import dev.twinkafka.test.LocalCluster;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Qualifier;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.context.annotation.ImportCandidates;
import org.springframework.boot.jdbc.autoconfigure.DataSourceAutoConfiguration;
import org.springframework.boot.jdbc.autoconfigure.DataSourceTransactionManagerAutoConfiguration;
import org.springframework.boot.kafka.autoconfigure.DefaultKafkaProducerFactoryCustomizer;
import org.springframework.boot.kafka.autoconfigure.KafkaConnectionDetails;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.boot.testcontainers.service.connection.ServiceConnection;
import org.springframework.boot.testcontainers.service.connection.ServiceConnectionAutoConfiguration;
import org.springframework.context.annotation.Bean;
import org.springframework.jdbc.support.JdbcTransactionManager;
import org.springframework.kafka.annotation.KafkaListener;
import org.springframework.kafka.config.ConcurrentKafkaListenerContainerFactory;
import org.springframework.kafka.config.KafkaListenerContainerFactory;
import org.springframework.kafka.core.ConsumerFactory;
import org.springframework.kafka.core.DefaultKafkaProducerFactory;
import org.springframework.kafka.core.KafkaAdmin;
import org.springframework.kafka.core.KafkaTemplate;
import org.springframework.kafka.core.ProducerFactory;
import org.springframework.kafka.listener.ConcurrentMessageListenerContainer;
import org.springframework.kafka.listener.ContainerProperties;
import org.springframework.kafka.listener.DeadLetterPublishingRecoverer;
import org.springframework.kafka.listener.DefaultErrorHandler;
import org.springframework.kafka.retrytopic.DefaultDestinationTopicResolver;
import org.springframework.kafka.retrytopic.DestinationTopicResolver;
import org.springframework.kafka.retrytopic.RetryTopicComponentFactory;
import org.springframework.kafka.retrytopic.RetryTopicConfigurationSupport;
import org.springframework.scheduling.TaskScheduler;
import org.springframework.scheduling.concurrent.ThreadPoolTaskScheduler;
import org.springframework.transaction.TransactionManager;
import org.springframework.util.ClassUtils;
import org.testcontainers.kafka.KafkaContainer;

/** Which bean goes where. Nothing listens at either address. */
class ClusterBeansTests {

    private static final String PRIMARY = "127.0.0.1:" + LocalCluster.freePort();

    private static final String SECONDARY = "127.0.0.1:" + LocalCluster.freePort();

    private final ApplicationContextRunner runner = ClusterContexts.at(PRIMARY, SECONDARY);

    @Test
    void onlyTheQualifierReachesTheSecondary() {
        runner.withBean(Injected.class).run(context -> {
            assertInjected(context.getBean(Injected.class));
            assertThat(List.of(
                            "kafkaTemplate",
                            "kafkaProducerFactory",
                            "kafkaConsumerFactory",
                            "kafkaAdmin",
                            "kafkaListenerContainerFactory"))
                    .allMatch(name ->
                            context.getBeanFactory().getBeanDefinition(name).isPrimary());
            assertThat(context.getBean(KafkaTemplate.class)).isSameAs(context.getBean("kafkaTemplate"));
        });
    }

    @Test
    void anOverriddenRetryComponentFactoryWins() {
        runner.withUserConfiguration(OwnRetryComponents.class)
                .run(context -> assertThat(context.getBean(DestinationTopicResolver.class))
                        .isSameAs(context.getBean(OwnRetryComponents.class).resolver));
        runner.withUserConfiguration(RetrySupport.class)
                .run(context -> assertThat(context).hasSingleBean(ClusterAwareRetryTopics.class));
    }

    @Test
    void aDeclaredSecondaryTemplateDoesNotDisplaceBootsAndGetsItsOwnClustersAdmin() {
        for (Class<?> declaration : List.of(NamedTemplate.class, QualifiedTemplate.class)) {
            runner.withUserConfiguration(declaration)
                    .withBean(Injected.class)
                    .withPropertyValues("spring.kafka.properties.ssl.key.password=hunter2")
                    .run(context -> {
                        Injected injected = context.getBean(Injected.class);
                        assertInjected(injected);
                        assertThat(injected.other().getDefaultTopic()).isEqualTo("declared");
                        assertThat(injected.other().getKafkaAdmin().getConfigurationProperties())
                                .containsExactly(Map.entry("bootstrap.servers", List.of(SECONDARY)));
                    });
        }
    }

    @Test
    void aDeclaredFactorySaysWhereTheClusterIs() {
        ClusterContexts.unaddressed()
                .withBean(
                        ProducerFactory.class,
                        () -> new DefaultKafkaProducerFactory<>(
                                Map.of("bootstrap.servers", PRIMARY, "security.protocol", "SSL", "acks", "1")))
                .run(context -> {
                    Cluster cluster = context.getBean(Clusters.class).primary();
                    assertThat(cluster.bootstrapServers()).isEqualTo(PRIMARY);
                    assertThat(cluster.producerSettings()).containsEntry("acks", "1");
                    assertThat(cluster.consumerSettings()).containsEntry("security.protocol", "SSL");
                });
    }

    @Test
    void eachCustomizerReachesItsOwnClusterOnly() {
        runner.withUserConfiguration(Customizers.class).run(context -> {
            assertThat(context.getBean(Clusters.class).primary().producerSettings())
                    .containsKey("plain")
                    .doesNotContainKey("qualified");
            assertThat(context.getBean(Clusters.class).secondary().producerSettings())
                    .containsKey("qualified")
                    .doesNotContainKey("plain");
        });
    }

    @Test
    void listenerAndTemplateSettingsApplyToTheirOwnSide() {
        runner.withPropertyValues(
                        "secondary.kafka.listener.ack-mode=manual",
                        "spring.kafka.listener.concurrency=3",
                        "secondary.kafka.template.default-topic=t")
                .run(context -> {
                    ConcurrentMessageListenerContainer<?, ?> container =
                            (ConcurrentMessageListenerContainer<?, ?>) context.getBean(
                                            "secondaryKafkaListenerContainerFactory",
                                            KafkaListenerContainerFactory.class)
                                    .createContainer("t");
                    assertThat(container.getContainerProperties().getAckMode())
                            .isEqualTo(ContainerProperties.AckMode.MANUAL);
                    assertThat(container.getConcurrency()).isOne();
                    assertThat(container.getKafkaAdmin().getConfigurationProperties())
                            .containsEntry("bootstrap.servers", List.of(SECONDARY));
                    assertThat(context.getBean("secondaryKafkaTemplate", KafkaTemplate.class)
                                    .getDefaultTopic())
                            .isEqualTo("t");
                });
    }

    @Test
    void theJdbcTransactionManagerStaysWithEveryAutoConfigurationOfOurs() {
        Class<?>[] ours = ImportCandidates.load(AutoConfiguration.class, null).getCandidates().stream()
                .filter(name -> name.startsWith("dev.twinkafka."))
                .map(name -> ClassUtils.resolveClassName(name, null))
                .toArray(Class<?>[]::new);
        runner.withConfiguration(AutoConfigurations.of(ours))
                .withConfiguration(AutoConfigurations.of(
                        DataSourceAutoConfiguration.class, DataSourceTransactionManagerAutoConfiguration.class))
                .withPropertyValues("secondary.kafka.producer.transaction-id-prefix=b-")
                .run(context -> {
                    assertThat(context.getBean(TransactionManager.class)).isInstanceOf(JdbcTransactionManager.class);
                    assertThat(context.getBean(
                                            "secondaryKafkaListenerContainerFactory",
                                            ConcurrentKafkaListenerContainerFactory.class)
                                    .getContainerProperties()
                                    .getKafkaAwareTransactionManager())
                            .isSameAs(context.getBean("secondaryKafkaTransactionManager"));
                    assertThat(context.getBean(ConcurrentKafkaListenerContainerFactory.class)
                                    .getContainerProperties()
                                    .getKafkaAwareTransactionManager())
                            .isNull();
                });
    }

    @Test
    void aDisabledClientFailsNamingItsKey() {
        runner.withPropertyValues(
                        "kafka.producer.enabled=false",
                        "secondary.kafka.consumer.enabled=false",
                        "kafka.producer.properties=file:absent")
                .withBean(Injected.class)
                .run(context -> {
                    Clusters clusters = context.getBean(Clusters.class);
                    assertThatThrownBy(() ->
                                    context.getBean(Injected.class).plain().send("t", "v"))
                            .hasMessageStartingWith("kafka.producer.enabled is 'false'");
                    assertThatThrownBy(() -> clusters.primary().createProducer(Map.of()))
                            .hasMessageStartingWith("kafka.producer.enabled is 'false'");
                    assertThatThrownBy(() -> context.getBean("secondaryKafkaConsumerFactory", ConsumerFactory.class)
                                    .createConsumer())
                            .hasMessageStartingWith("secondary.kafka.consumer.enabled is 'false'");
                    assertThat(clusters.secondary().bootstrapServers()).isEqualTo(SECONDARY);
                });
    }

    @Test
    void aListenerThatNeedsADisabledClientFailsStartUp() {
        ApplicationContextRunner listening = runner.withUserConfiguration(IdleListener.class);
        listening
                .withPropertyValues("kafka.consumer.enabled=false")
                .run(context -> assertThat(context)
                        .getFailure()
                        .rootCause()
                        .hasMessageContainingAll("kafka.consumer.enabled", "'idle'"));
        listening
                .withPropertyValues("kafka.producer.enabled=false")
                .run(context -> assertThat(context)
                        .getFailure()
                        .rootCause()
                        .hasMessageContainingAll("kafka.producer.enabled", "dead-letter recoverer"));
        listening
                .withPropertyValues("kafka.producer.enabled=false", "spring.kafka.retry.topic.enabled=true")
                .run(context -> assertThat(context)
                        .getFailure()
                        .rootCause()
                        .hasMessageContainingAll("kafka.producer.enabled", "retry topic"));
    }

    @Test
    void aNameIsNoQualifier() {
        runner.withBean(Unqualified.class)
                .run(context -> assertThat(context)
                        .getFailure()
                        .isInstanceOf(InvalidSettingException.class)
                        .hasMessageContainingAll("secondaryKafkaTemplate", "@Qualifier(\"secondary\")", "lombok"));
        runner.withUserConfiguration(QualifiedTemplate.class)
                .withBean(LooselyNamed.class)
                .run(context -> assertThat(context).getFailure().hasMessageContaining("injects 'secondaryTemplate'"));
        runner.withBean(LooselyNamed.class)
                .run(context -> assertThat(context).getFailure().hasMessageContaining("injects 'secondaryTemplate'"));
    }

    @Test
    void twoConnectionDetailsBeansWireTheTwoClusters() {
        ClusterContexts.unaddressed()
                .withUserConfiguration(TwoConnections.class)
                .withBean(Injected.class)
                .run(context -> assertInjected(context.getBean(Injected.class)));
    }

    @Test
    void twoServiceConnectionsWireTheTwoClustersInEitherOrder() {
        ApplicationContextRunner containers = ClusterContexts.at("127.0.0.1:1", "127.0.0.1:2")
                .withConfiguration(AutoConfigurations.of(ServiceConnectionAutoConfiguration.class))
                .withBean(Injected.class);
        containers
                .withUserConfiguration(SecondaryContainer.class, PrimaryContainer.class)
                .run(context -> {
                    assertInjected(context.getBean(Injected.class));
                    assertThat(context.getBean(KafkaConnectionDetails.class).getBootstrapServers())
                            .containsExactly(PRIMARY);
                });
        containers
                .withUserConfiguration(PrimaryContainer.class, SecondaryContainer.class)
                .run(context -> assertInjected(context.getBean(Injected.class)));
        containers
                .withUserConfiguration(SecondaryContainer.class)
                .withPropertyValues("spring.kafka.bootstrap-servers=" + PRIMARY)
                .run(context -> assertInjected(context.getBean(Injected.class)));
    }

    private static void assertInjected(Injected injected) {
        assertThat(injected.plain().getProducerFactory().getConfigurationProperties())
                .containsEntry("bootstrap.servers", List.of(PRIMARY));
        assertThat(injected.other().getProducerFactory().getConfigurationProperties())
                .containsEntry("bootstrap.servers", List.of(SECONDARY));
        assertThat(injected.consumers().getConfigurationProperties())
                .containsEntry("bootstrap.servers", List.of(SECONDARY));
        assertThat(injected.admin().getConfigurationProperties()).containsEntry("bootstrap.servers", List.of(PRIMARY));
    }

    record Injected(
            KafkaTemplate<String, String> plain,
            @Qualifier("secondary") KafkaTemplate<String, String> other,
            @Qualifier("secondary") ConsumerFactory<String, byte[]> consumers,
            KafkaAdmin admin) {}

    record Unqualified(KafkaTemplate<String, String> secondaryKafkaTemplate) {}

    record LooselyNamed(KafkaTemplate<String, String> secondaryTemplate) {}

    static class NamedTemplate {
        @Bean
        KafkaTemplate<String, String> secondaryKafkaTemplate(
                @Qualifier("secondary") ProducerFactory<String, String> factory) {
            KafkaTemplate<String, String> template = new KafkaTemplate<>(factory);
            template.setObservationEnabled(true);
            template.setDefaultTopic("declared");
            return template;
        }
    }

    static class QualifiedTemplate {
        @Bean
        @Qualifier("secondary")
        KafkaTemplate<String, String> secondaryTemplate(
                @Qualifier("secondary") ProducerFactory<String, String> factory) {
            return new NamedTemplate().secondaryKafkaTemplate(factory);
        }
    }

    static class Customizers {
        @Bean
        DefaultKafkaProducerFactoryCustomizer plain() {
            return factory -> factory.updateConfigs(Map.of("plain", true));
        }

        @Bean
        @Qualifier("secondary")
        DefaultKafkaProducerFactoryCustomizer qualified() {
            return factory -> factory.updateConfigs(Map.of("qualified", true));
        }
    }

    static class IdleListener {
        @Bean
        static DefaultErrorHandler errorHandler(KafkaTemplate<?, ?> template) {
            return new DefaultErrorHandler(new DeadLetterPublishingRecoverer(template));
        }

        @KafkaListener(id = "idle", topics = "t", autoStartup = "false")
        void listen(String value) {}
    }

    static class TwoConnections {
        @Bean
        KafkaConnectionDetails onPremises() {
            return () -> List.of(PRIMARY);
        }

        @Bean
        @Qualifier("secondary")
        KafkaConnectionDetails cloud() {
            return () -> List.of(SECONDARY);
        }
    }

    static class RetrySupport extends RetryTopicConfigurationSupport {

        @Bean
        TaskScheduler scheduler() {
            return new ThreadPoolTaskScheduler();
        }
    }

    static class OwnRetryComponents extends RetrySupport {

        final DestinationTopicResolver resolver = new DefaultDestinationTopicResolver();

        @Override
        protected RetryTopicComponentFactory createComponentFactory() {
            return new RetryTopicComponentFactory() {
                @Override
                public DestinationTopicResolver destinationTopicResolver() {
                    return resolver;
                }
            };
        }
    }

    static class PrimaryContainer {
        @Bean
        @ServiceConnection
        KafkaContainer onPremises() {
            return containerAt(PRIMARY);
        }
    }

    static class SecondaryContainer {
        @Bean
        @ServiceConnection
        @Qualifier("secondary")
        KafkaContainer cloud() {
            return containerAt(SECONDARY);
        }
    }

    /** Has an address and is never started, so it needs no Docker. */
    private static KafkaContainer containerAt(String address) {
        return new KafkaContainer("apache/kafka") {
            @Override
            public void start() {}

            @Override
            public String getBootstrapServers() {
                return address;
            }
        };
    }
}
