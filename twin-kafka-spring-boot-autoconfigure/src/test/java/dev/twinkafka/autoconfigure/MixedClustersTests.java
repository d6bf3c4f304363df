package dev.twinkafka.autoconfigure;

import static org.assertj.core.api.Assertions.assertThat;

import dev.twinkafka.bridge.Rig;
import dev.twinkafka.test.LocalCluster;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.beans.factory.annotation.Qualifier;
import org.springframework.boot.kafka.autoconfigure.ConcurrentKafkaListenerContainerFactoryConfigurer;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.annotation.Bean;
import org.springframework.kafka.annotation.KafkaListener;
import org.springframework.kafka.config.ConcurrentKafkaListenerContainerFactory;
import org.springframework.kafka.config.KafkaListenerEndpointRegistry;
import org.springframework.kafka.core.ConsumerFactory;
import org.springframework.kafka.core.DefaultKafkaProducerFactory;
import org.springframework.kafka.core.KafkaTemplate;
import org.springframework.kafka.core.ProducerFactory;
import org.springframework.kafka.core.RoutingKafkaTemplate;
import org.springframework.kafka.listener.ConsumerAwareRebalanceListener;
import org.springframework.kafka.listener.DeadLetterPublishingRecoverer;
import org.springframework.kafka.listener.DefaultErrorHandler;
import org.springframework.kafka.listener.MessageListenerContainer;
import org.springframework.messaging.handler.annotation.SendTo;
import org.springframework.util.backoff.FixedBackOff;

/** What belongs to one cluster uses no other, unless the application says so. */
class MixedClustersTests {

    private static final String PRIMARY = "127.0.0.1:" + LocalCluster.freePort();

    private final ApplicationContextRunner runner = ClusterContexts.at(PRIMARY, "127.0.0.1:" + LocalCluster.freePort());

    @RegisterExtension
    final Rig rig = new Rig();

    @Test
    void repliesAndDeadLettersOfAFactoryThatBootConfiguredStayOnItsCluster() {
        Stream.of("in", "replies", "in-dlt").forEach(name -> rig.topic(rig.b, name, 1));
        rig.send(rig.b, rig.name("in"), "good", "bad");

        rig.start(
                List.of(ConfiguredByBoot.class, PlainHandler.class, QualifiedHandler.class, Replying.class),
                "secondary.kafka.consumer.auto-offset-reset=earliest");

        assertThat(rig.awaitValues(rig.b, rig.name("replies"), 1)).containsExactly("good");
        assertThat(rig.awaitValues(rig.b, rig.name("in-dlt"), 1)).containsExactly("bad");
    }

    static Stream<Arguments> mixed() {
        return Stream.of(
                Arguments.of(PlainHandler.class, "has the primary's CommonErrorHandler 'plainHandler'"),
                Arguments.of(PlainRebalanceListener.class, "has the primary's ConsumerAwareRebalanceListener"),
                Arguments.of(HandlerOnThePrimary.class, "'cloudHandler' injects 'kafkaTemplate' with no qualifier"),
                Arguments.of(
                        TemplateOnThePrimary.class, "'cloud' belongs to the secondary cluster, but uses the primary"),
                Arguments.of(FactoryAtThePrimary.class, "belongs to the secondary cluster, but uses the primary"),
                Arguments.of(InjectedByName.class, "injects 'cloud' with no qualifier"));
    }

    @ParameterizedTest
    @MethodSource("mixed")
    void beanThatWouldUseTheOtherClusterFailsStartUp(Class<?> beans, String message) {
        runner.withUserConfiguration(ConfiguredByBoot.class, beans)
                .run(context -> assertThat(context).getFailure().hasMessageContaining(message));
    }

    @Test
    void offsetsAreNotSentToAnotherClustersTransaction() {
        ApplicationContextRunner transactional = runner.withUserConfiguration(ConfiguredByBoot.class)
                .withPropertyValues("spring.kafka.producer.transaction-id-prefix=a");

        transactional.run(context -> assertThat(context)
                .getFailure()
                .hasMessageContaining("secondary.kafka.producer.transaction-id-prefix"));
        transactional
                .withPropertyValues("secondary.kafka.producer.transaction-id-prefix=b")
                .run(context -> assertThat(
                                context.getBean("cloudFactory", ConcurrentKafkaListenerContainerFactory.class)
                                        .getContainerProperties()
                                        .getKafkaAwareTransactionManager())
                        .isSameAs(context.getBean("secondaryKafkaTransactionManager")));
    }

    @Test
    void secondarysListenerSharesAnErrorHandlerThatWritesNowhereAndNeedsItsOwnOtherwise() {
        runner.withUserConfiguration(HandlerThatOnlyRetries.class, Idle.class).run(context -> {
            MessageListenerContainer container =
                    context.getBean(KafkaListenerEndpointRegistry.class).getListenerContainer("idle");
            assertThat(container).extracting("commonErrorHandler").isSameAs(context.getBean("plainHandler"));
        });
        runner.withUserConfiguration(PlainHandler.class, Idle.class)
                .run(context -> assertThat(context).getFailure().rootCause().hasMessageContaining("'idle' reads"));
        runner.withUserConfiguration(PlainHandler.class)
                .run(context -> assertThat(context).hasNotFailed());
    }

    @Test
    void kafkasOwnKeyInTheWrongPlaceFailsStartUp() {
        runner.withPropertyValues("secondary.kafka.consumer.isolation.level=read_committed")
                .run(context -> assertThat(context)
                        .getFailure()
                        .hasMessageContaining("secondary.kafka.consumer.properties.isolation.level"));
        runner.withPropertyValues("secondary.kafka.consumer.max-poll-records=${UNSET_LIMIT:}")
                .run(context -> assertThat(context).hasNotFailed());
    }

    @Test
    void whatIsHarmlessOrDeliberateStarts() {
        Stream.of(HandlerThatOnlyRetries.class, CentralDeadLetters.class, Routing.class)
                .forEach(beans -> runner.withUserConfiguration(ConfiguredByBoot.class, beans)
                        .run(context -> assertThat(context).hasNotFailed()));
    }

    private static DefaultErrorHandler deadLettersThrough(KafkaTemplate<?, ?> template) {
        return new DefaultErrorHandler(new DeadLetterPublishingRecoverer(template), new FixedBackOff(0, 0));
    }

    static class ConfiguredByBoot {
        @Bean
        ConcurrentKafkaListenerContainerFactory<Object, Object> cloudFactory(
                ConcurrentKafkaListenerContainerFactoryConfigurer configurer,
                @Qualifier("secondary") ConsumerFactory<Object, Object> consumers) {
            ConcurrentKafkaListenerContainerFactory<Object, Object> factory =
                    new ConcurrentKafkaListenerContainerFactory<>();
            configurer.configure(factory, consumers);
            return factory;
        }
    }

    static class Replying {
        @KafkaListener(topics = "${rig}in", groupId = "${rig}g", containerFactory = "cloudFactory")
        @SendTo("${rig}replies")
        String reply(String value) {
            if (value.equals("bad")) {
                throw new IllegalStateException();
            }
            return value;
        }
    }

    static class Idle {
        @KafkaListener(
                id = "idle",
                topics = "t",
                containerFactory = "secondaryKafkaListenerContainerFactory",
                autoStartup = "false")
        void listen(String value) {}
    }

    static class PlainHandler {
        @Bean
        DefaultErrorHandler plainHandler(KafkaTemplate<?, ?> template) {
            return deadLettersThrough(template);
        }
    }

    static class QualifiedHandler {
        @Bean
        @Qualifier("secondary")
        DefaultErrorHandler cloudHandler(@Qualifier("secondary") KafkaTemplate<?, ?> template) {
            return deadLettersThrough(template);
        }
    }

    static class HandlerOnThePrimary {
        @Bean
        @Qualifier("secondary")
        DefaultErrorHandler cloudHandler(KafkaTemplate<?, ?> kafkaTemplate) {
            return deadLettersThrough(kafkaTemplate);
        }
    }

    static class CentralDeadLetters {
        @Bean
        @Qualifier("secondary")
        DefaultErrorHandler cloudHandler(@Qualifier("kafkaTemplate") KafkaTemplate<?, ?> template) {
            return deadLettersThrough(template);
        }
    }

    static class HandlerThatOnlyRetries {
        @Bean
        DefaultErrorHandler plainHandler() {
            return new DefaultErrorHandler(new FixedBackOff());
        }
    }

    static class PlainRebalanceListener {
        @Bean
        ConsumerAwareRebalanceListener positions() {
            return new ConsumerAwareRebalanceListener() {};
        }
    }

    static class TemplateOnThePrimary {
        @Bean
        @Qualifier("secondary")
        KafkaTemplate<String, String> cloud(ProducerFactory<String, String> producers) {
            return new KafkaTemplate<>(producers);
        }
    }

    static class FactoryAtThePrimary {
        @Bean
        ProducerFactory<String, String> secondaryKafkaProducerFactory() {
            return new DefaultKafkaProducerFactory<>(Map.of("bootstrap.servers", PRIMARY));
        }
    }

    static class InjectedByName {
        @Bean
        @Qualifier("secondary")
        KafkaTemplate<String, String> cloud(@Qualifier("secondary") ProducerFactory<String, String> producers) {
            return new KafkaTemplate<>(producers);
        }

        @Bean
        String service(KafkaTemplate<String, String> cloud) {
            return cloud.toString();
        }
    }

    static class Routing {
        @Bean
        RoutingKafkaTemplate routing(ProducerFactory<Object, Object> producers) {
            return new RoutingKafkaTemplate(Map.of(Pattern.compile(".*"), producers));
        }
    }
}
