package dev.twinkafka.autoconfigure;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.twinkafka.internal.autoconfigure.cluster.ClusterWiring;
import dev.twinkafka.internal.cluster.Cluster;
import dev.twinkafka.internal.cluster.Clusters;
import dev.twinkafka.internal.cluster.settings.Addresses;
import dev.twinkafka.internal.cluster.settings.ClusterName;
import dev.twinkafka.publish.KafkaPublisher;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Isolated;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.beans.factory.annotation.Qualifier;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.boot.health.contributor.Status;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.boot.testcontainers.service.connection.ServiceConnection;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.core.env.SystemEnvironmentPropertySource;
import org.springframework.kafka.core.ConsumerFactory;
import org.springframework.kafka.core.KafkaTemplate;
import org.springframework.kafka.core.ProducerFactory;
import org.testcontainers.kafka.KafkaContainer;

/** No test here connects to a cluster. */
@Isolated("It looks at the JVM's threads")
class NamedClusterSettingsTests {

    private static final String LAKE = "twin-kafka.clusters.data-lake.";

    private final ApplicationContextRunner two = ClusterContexts.at("127.0.0.1:1", "127.0.0.1:2")
            .withConfiguration(AutoConfigurations.of(
                    SchemaRegistryAutoConfiguration.class,
                    KafkaPublisherAutoConfiguration.class,
                    BridgesAutoConfiguration.class))
            .withPropertyValues("twin-kafka.auto-startup=false");
    private final ApplicationContextRunner three = two.withPropertyValues(LAKE + "kafka.bootstrap-servers=127.0.0.1:3");

    record Injected(
            KafkaTemplate<String, String> plain,
            @Qualifier("data-lake") KafkaTemplate<String, Integer> lake,
            @Qualifier("data-lake") KafkaPublisher publisher) {}

    @Test
    void namedClusterHasEveryBeanThatTheSecondaryHas() {
        Stream<String> both = Stream.of(
                        "kafka.producer.transaction-id-prefix=tx-",
                        "kafka.retry.topic.enabled=true",
                        "schema.registry.url=http://127.0.0.1:4")
                .flatMap(setting -> Stream.of(LAKE + setting, "secondary." + setting));
        three.withPropertyValues(both.toArray(String[]::new))
                .withBean(Injected.class)
                .run(context -> {
                    List<String> secondary = Stream.of(context.getBeanDefinitionNames())
                            .filter(name -> name.startsWith("secondary"))
                            .toList();
                    assertThat(secondary)
                            .hasSize(11)
                            .allSatisfy(name -> assertThat(context.getBean(name.replace("secondary.", "data-lake.")
                                            .replace("secondary", "dataLake")))
                                    .hasSameClassAs(context.getBean(name))
                                    .isNotSameAs(context.getBean(name)));
                    Injected injected = context.getBean(Injected.class);
                    assertThat(Stream.of(injected.plain(), injected.lake())
                                    .map(template -> Addresses.in(
                                            template.getProducerFactory().getConfigurationProperties())))
                            .containsExactly(List.of("127.0.0.1:1"), List.of("127.0.0.1:3"));
                });
    }

    @ParameterizedTest
    @ValueSource(strings = {"TWIN_KAFKA_CLUSTERS_DATA_LAKE_", "TWINKAFKA_CLUSTERS_DATA_LAKE_"})
    void variablesAloneDeclareAClusterWithItsLoginAndRegistry(String prefix) {
        Map<String, Object> variables = Map.of(
                prefix + "KAFKA_BOOTSTRAP_SERVERS",
                "127.0.0.1:3",
                prefix + "KAFKA_PROPERTIES_SSL_KEY_PASSWORD",
                "secret",
                prefix + "KAFKA_HEALTH_REQUIRED",
                "false",
                prefix + "SCHEMA_REGISTRY_URL",
                "http://127.0.0.1:4");
        two.withInitializer(context -> context.getEnvironment()
                        .getPropertySources()
                        .addFirst(new SystemEnvironmentPropertySource("test-systemEnvironment", variables)))
                .run(context -> {
                    Cluster lake = context.getBean(Clusters.class).get(new ClusterName("data-lake"));
                    assertThat(lake.producerSettings())
                            .containsEntry("ssl.key.password", "secret")
                            .containsEntry("bootstrap.servers", List.of("127.0.0.1:3"));
                    assertThat(lake.settings().health().required()).isFalse();
                    assertThat(context).hasBean("dataLakeSchemaRegistryClient");
                });
    }

    @Test
    void variableFindsAClusterWhoseNameContainsKafka() {
        two.withInitializer(context -> context.getEnvironment()
                        .getPropertySources()
                        .addFirst(new SystemEnvironmentPropertySource(
                                "test-systemEnvironment",
                                Map.of("TWIN_KAFKA_CLUSTERS_EU_KAFKA_KAFKA_BOOTSTRAP_SERVERS", "127.0.0.1:3"))))
                .run(context -> assertThat(context).hasBean("euKafkaKafkaTemplate"));
    }

    static class AliasedTemplate {

        @Bean({"cloudTemplate", "secondaryKafkaTemplate"})
        @Qualifier("secondary")
        KafkaTemplate<String, String> cloudTemplate(@Qualifier("secondary") ProducerFactory<String, String> producers) {
            return new KafkaTemplate<>(producers);
        }
    }

    @Test
    void aliasReplacesAStandardBean() {
        two.withUserConfiguration(AliasedTemplate.class)
                .run(context -> assertThat(context.getBean("secondaryKafkaTemplate"))
                        .isSameAs(context.getBean("cloudTemplate")));
    }

    @Test
    void testKitRefusesARealClusterThatItHasNotReplaced() {
        two.withBean("twinClusters", Object.class)
                .withPropertyValues(LAKE + "kafka.bootstrap-servers=lake.invalid:9092")
                .run(context -> assertThat(context).getFailure().hasMessageContaining("clusters = \"data-lake\""));
    }

    static class LakeContainer {

        @Bean
        @ServiceConnection
        @Qualifier("data-lake")
        KafkaContainer lake() {
            throw new AssertionError("It is refused before it is made");
        }
    }

    @Test
    void containerOfANamedClusterIsRefusedRatherThanTakenForThePrimary() {
        three.withUserConfiguration(LakeContainer.class)
                .run(context -> assertThat(context).getFailure().hasMessageContaining("DynamicPropertyRegistrar"));
    }

    @Test
    void clientFileGivesItsAddressAndStaysItsOwn(@TempDir Path folder) throws IOException {
        Path file = Files.writeString(
                folder.resolve("lake.properties"), "bootstrap.servers=127.0.0.1:3\nssl.key.password=secret");
        two.withPropertyValues(
                        LAKE + "kafka.producer.properties=file:" + file, LAKE + "kafka.producer.properties.linger.ms=7")
                .run(context -> {
                    assertThat(context.getBean(Clusters.class).all())
                            .extracting(
                                    cluster -> cluster.producerSettings().get("ssl.key.password"),
                                    cluster -> cluster.producerSettings().get("linger.ms"))
                            .containsExactly(tuple(null, null), tuple(null, null), tuple("secret", "7"));
                });
    }

    static class OwnTemplate {

        @Bean
        KafkaTemplate<String, Integer> dataLakeKafkaTemplate(
                @Qualifier("data-lake") ProducerFactory<String, Integer> producers) {
            return new KafkaTemplate<>(producers);
        }
    }

    record Forgetful(KafkaTemplate<String, String> dataLakeKafkaTemplate) {}

    @Test
    void ownBeanIsHiddenFromPlainInjectionAndAMissingQualifierIsCaught() {
        three.withUserConfiguration(OwnTemplate.class).withBean(Injected.class).run(context -> {
            assertThat(context.getBean(Injected.class).plain()).isSameAs(context.getBean("kafkaTemplate"));
            assertThat((Object) context.getBean(Injected.class).lake())
                    .isSameAs(context.getBean("dataLakeKafkaTemplate"));
        });
        three.withBean(Forgetful.class)
                .run(context -> assertThat(context).getFailure().hasMessageContaining("Add @Qualifier(\"data-lake\")"));
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '"',
            value = {
                "twin-kafka.routes.r.from=data-lak | r.from is 'data-lak': it is not one of primary, secondary, data-lake | twin-kafka.clusters.<name>.kafka.bootstrap-servers",
                "twin-kafka.routes.r.to=lake | r.to is 'lake': it is not one of primary, secondary, data-lake | Set it to one of these",
                "twin-kafka.routes.r.from=data-lake | r.to is not set | the cluster that the route writes",
                "twin-kafka.routes.r.to=primary | r.to is 'primary': the route reads that cluster | two different clusters",
                "twin-kafka.routes.r.max-hops=0 | r.max-hops is '0' | 1 or more",
                "twin-kafka.clusters.data-lak.kafka.consumer.group-id=g | twin-kafka.clusters.data-lak.kafka.bootstrap-servers is not set | correct the cluster's name",
                "twin-kafka.clusters.secondary.kafka.client-id=c | the secondary cluster has keys of its own | secondary.kafka",
                "twin-kafka.clusters.Big_Lake.kafka.client-id=c | The name 'Big_Lake' | lower-case",
                "twin-kafka.clusters.data-lake.bootstrap-servers=a:1 | a cluster has no such key | twin-kafka.clusters.data-lake.kafka.bootstrap-servers",
                "twin-kafka.clusters.data-lake.kafka.cluster.alias=secondary | data-lake.kafka.cluster.alias is 'secondary' | a name of its own",
                "twin-kafka.clusters.data-lake.kafka.jaas.enabled=true | the login of the whole JVM | twin-kafka.clusters.data-lake.kafka.properties.sasl.jaas.config"
            })
    void mistakeFailsStartUpWithItsFix(String setting, String problem, String fix) {
        three.withPropertyValues("twin-kafka.routes.r.topics=t", setting)
                .run(context -> assertThat(context).getFailure().hasMessageContainingAll(problem, fix));
    }

    /** Each route is its two clusters' initials, and keys of its own after a colon. */
    @ParameterizedTest
    @CsvSource(delimiter = ';', textBlock = """
            p>s s>p                                  ; topics=t                          ;
            p>s p>d                                  ; topics=t                          ;
            p>d s>d                                  ; topics=t                          ;
            p>s s>d d>p                              ; topics=t                          ;
            p>s s>d p>d                              ; topics=t target-topic=u           ;
            p>s s>p p>d d>p s>d d>s                  ; topics=t max-hops=1               ;
            p>s s>p p>d d>p s>d d>s                  ; topic-pattern=.* target-topic={source}.{topic} ;
            p>s:partition=0 p>s:partition=1          ; topics=t                          ;
            p>s p>s:target-topic=u                   ; topics=t                          ;
            p>s p>s:end=2026-01-01T00:00:00Z         ; topics=t                          ;
            p>s:topic-pattern=a.* p>s:topic-pattern=b.* ; concurrency=1                  ;
            p>s p>s:exclude-pattern=.*               ; topic-pattern=t.*                 ;
            p>s p>d s>d:max-hops=2:rules=input.key(a)->drop,default->topic://t ; topics=t ;
            p>s p>d s>d:rules=input.key(a)->drop,default->topic://t ; topics=t           ; keep the two ways apart
            p>s s>p p>d d>p s>d d>s                  ; topics=t                          ; max-hops: 1 on every route
            p>s s>p p>d d>p s>d d>s                  ; topics=t max-hops=2               ; max-hops: 1 on every route
            p>s s>d p>d                              ; topic-pattern=(eu|us)-[a-z]+\\.\\d{3} ; r1.max-hops=1
            p>s:topic-pattern=t.* p>d:topic-pattern=.* s>d:topic-pattern=\\w+ ; concurrency=1 ; r2.max-hops=1
            p>s:topic-pattern=t.* p>d:topic-pattern=t.* s>d:topics=t ; concurrency=1     ; r2.max-hops=1
            p>s:topics=t:target-topic=u s>d:topics=u:target-topic=t p>d:topics=t ; concurrency=1 ; r1.max-hops=1
            p>s p>s                                  ; topics=t                          ; by 'r0', and by 'r1'
            p>s:topic-pattern=t.* p>s:topic-pattern=.*-eu ; concurrency=1                ; by 'r0', and by 'r1'
            """)
    void twoWaysToOneTopicFailStartUp(String ways, String keys, String refusal) {
        Map<Character, String> names = Map.of('p', "primary", 's', "secondary", 'd', "data-lake");
        List<String> settings = new ArrayList<>();
        String[] routes = ways.split(" ");
        for (int i = 0; i < routes.length; i++) {
            String way = routes[i];
            String prefix = "twin-kafka.routes.r" + i + ".";
            Stream.of(("from=" + names.get(way.charAt(0)) + " to=" + names.get(way.charAt(2)) + " " + keys
                                    + way.substring(3))
                            .split(" |:(?=[a-z-]+=)"))
                    .forEach(key -> settings.add(prefix + key));
        }

        three.withPropertyValues(settings.toArray(String[]::new)).run(context -> {
            if (refusal == null) {
                assertThat(context).hasNotFailed();
            } else {
                assertThat(context).getFailure().hasMessageContainingAll("twice", refusal);
            }
        });
    }

    @Test
    void secondaryThatIsNeitherConfiguredNorUsedLiesDormantUntilItIs() {
        ApplicationContextRunner one = ClusterContexts.unaddressed()
                .withPropertyValues("spring.kafka.bootstrap-servers=127.0.0.1:1", "kafka.health.startup.grace=0");
        one.withPropertyValues("secondary.kafka.health.required=true").run(context -> {
            assertThat(context.getBean("secondary.kafkaHealthIndicator", HealthIndicator.class)
                            .health()
                            .getStatus())
                    .isEqualTo(Status.UNKNOWN);
            assertThat(Thread.getAllStackTraces().keySet())
                    .noneMatch(thread -> thread.getName().contains("twin-kafka-secondary-admin"));

            // A consumer connects only when it is polled.
            context.getBean("secondaryKafkaConsumerFactory", ConsumerFactory.class)
                    .createConsumer()
                    .close();
            assertThat(isDormant(context)).isFalse();
        });
        one.withPropertyValues("secondary.kafka.consumer.group-id=g")
                .run(context -> assertThat(isDormant(context)).isFalse());
        two.run(context -> assertThat(isDormant(context)).isFalse());
        one.withPropertyValues("secondary.kafka.bootstrap-servers=${UNSET_ADDRESS:}")
                .run(context -> assertThat(isDormant(context)).isTrue());
    }

    private static boolean isDormant(ApplicationContext context) {
        return context.getBean(ClusterWiring.class)
                .cluster(ClusterName.SECONDARY)
                .dormant();
    }
}
