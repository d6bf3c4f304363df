package dev.twinkafka.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.twinkafka.autoconfigure.ClusterContexts;
import dev.twinkafka.internal.cluster.settings.ClusterName;
import dev.twinkafka.test.LocalCluster;
import dev.twinkafka.test.TwinClusters;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.NewTopic;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.parallel.Isolated;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.health.contributor.Health;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.boot.health.contributor.Status;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.context.ApplicationContext;
import org.springframework.kafka.core.ConsumerFactory;
import org.springframework.kafka.core.DefaultKafkaConsumerFactory;
import org.springframework.kafka.core.KafkaAdmin;

@ExtendWith(OutputCaptureExtension.class)
@Isolated("It captures the log")
class ClusterSecurityTests {

    private final SecuredClusters secured = SecuredClusters.shared();

    @AfterEach
    void noSecretWasLogged(CapturedOutput output) {
        assertThat(output)
                .doesNotContain(
                        SecuredClusters.PASSWORD,
                        SecuredClusters.SCRAM_PASSWORD,
                        TokenServer.SECRET,
                        Identity.PASSWORD,
                        "hunter2");
    }

    @Test
    void eachClusterLogsInAsItselfWithNoAclWhicheverWayRound() {
        withFiles(secured.plainLogin(), secured.scramLogin()).run(ClusterSecurityTests::assertBothUp);
        withFiles(secured.scramLogin("sasl.mechanism=scram-sha-256"), secured.tokenLogin(TokenServer.SECRET))
                .run(ClusterSecurityTests::assertBothUp);
    }

    @ParameterizedTest
    @ValueSource(strings = {"producer", "consumer"})
    void aOneWayApplicationNeedNotSecureTheClientThatItNeverUses(String used) {
        String topic = "one-way-" + used;
        try (LocalCluster cluster = LocalCluster.builder()
                .securityProtocol("SASL_PLAINTEXT")
                .plainUser("app", SecuredClusters.PASSWORD)
                .start()) {
            ApplicationContextRunner runner = ClusterContexts.at(
                            cluster.bootstrapServers(), "127.0.0.1:" + LocalCluster.freePort())
                    .withPropertyValues("kafka.health.startup.grace=0", "kafka.health.timeout=20s")
                    .withBean(NewTopic.class, () -> new NewTopic(topic, 1, (short) 1));
            for (String client : List.of("spring.kafka." + used, "spring.kafka.admin")) {
                runner = runner.withPropertyValues(
                        client + ".security.protocol=SASL_PLAINTEXT",
                        client + ".properties.sasl.mechanism=PLAIN",
                        client
                                + ".properties.sasl.jaas.config=org.apache.kafka.common.security.plain.PlainLoginModule required username=\"app\" password=\""
                                + SecuredClusters.PASSWORD + "\";");
            }
            runner.run(context -> {
                await().atMost(Duration.ofSeconds(30))
                        .untilAsserted(() -> assertThat(
                                        cluster.admin().listTopics().names().get())
                                .contains(topic));
                assertThat(health(context, ClusterName.PRIMARY).getStatus()).isEqualTo(Status.UP);
            });
        }
    }

    @Test
    void anUnsecuredClientCountsOnceTheApplicationBuildsIt() {
        ClusterContexts.unaddressed()
                .withPropertyValues(
                        "secondary.kafka.producer.properties=" + secured.plainLogin(),
                        "secondary.kafka.consumer.bootstrap-servers=" + secured.plain.bootstrapServers(),
                        "secondary.kafka.health.timeout=1s")
                .run(context -> {
                    Callable<Status> status =
                            () -> health(context, ClusterName.SECONDARY).getStatus();
                    await().atMost(Duration.ofSeconds(30)).until(status, Status.UP::equals);

                    context.getBean("secondaryKafkaConsumerFactory", ConsumerFactory.class)
                            .createConsumer()
                            .close();

                    await().atMost(Duration.ofSeconds(30))
                            .untilAsserted(() -> assertLikelyCause(context, "wrong protocol"));
                });
    }

    @Test
    void aPlaintextSecondaryGetsNoneOfThePrimarysSecurity() {
        ClusterContexts.unaddressed()
                .withPropertyValues(
                        "kafka.producer.properties=" + secured.scramLogin(),
                        "secondary.kafka.bootstrap-servers="
                                + TwinClusters.shared().secondary().bootstrapServers())
                .run(context -> {
                    assertBothUp(context);
                    assertThat(context.getBean("secondaryKafkaAdmin", KafkaAdmin.class)
                                    .getConfigurationProperties())
                            .containsOnlyKeys("bootstrap.servers");
                    assertThat(context.getBean(KafkaAdmin.class).clusterId()).isEqualTo(secured.scram.clusterId());
                });
    }

    @Test
    void mutualTlsWorksWithRawKeysAndWithBundles() {
        try (LocalCluster mutual = secured.withCertificate(LocalCluster.builder())
                .securityProtocol("SSL")
                .property("ssl.client.auth", "required")
                .property("ssl.truststore.type", "PEM")
                .property(
                        "ssl.truststore.location", secured.client.certificate().toString())
                .start()) {
            ApplicationContextRunner runner = ClusterContexts.at(mutual.bootstrapServers(), mutual.bootstrapServers())
                    .withPropertyValues(
                            "spring.ssl.bundle.jks.mutual.keystore.location=file:" + secured.client.keyStore(),
                            "spring.ssl.bundle.jks.mutual.keystore.password=" + Identity.PASSWORD,
                            "spring.ssl.bundle.jks.mutual.truststore.location=file:" + secured.broker.keyStore(),
                            "spring.ssl.bundle.jks.mutual.truststore.password=" + Identity.PASSWORD,
                            "spring.kafka.security.protocol=SSL",
                            "secondary.kafka.security.protocol=ssl");
            runner.withPropertyValues(rawKeys("spring.kafka"))
                    .withPropertyValues("secondary.kafka.ssl.bundle=mutual")
                    .run(ClusterSecurityTests::assertBothUp);
            runner.withPropertyValues(rawKeys("secondary.kafka"))
                    .withPropertyValues("spring.kafka.ssl.bundle=mutual")
                    .run(ClusterSecurityTests::assertBothUp);
            runner.withPropertyValues(Arrays.copyOf(rawKeys("secondary.kafka"), 2))
                    .run(context -> await().atMost(Duration.ofSeconds(30))
                            .untilAsserted(() -> assertLikelyCause(context, "client certificate refused")));
        }
    }

    @Test
    void aWrongPasswordIsDownAtOnceEvenWithinTheGrace() {
        withFiles(secured.plainLogin(), secured.scramLogin("sasl.password=hunter2"))
                .withPropertyValues("kafka.health.startup.grace=10m")
                .run(context -> {
                    assertLikelyCause(context, "wrong credentials");
                    assertThat(health(context, ClusterName.SECONDARY).getStatus())
                            .isEqualTo(Status.DOWN);
                });
    }

    @Test
    void aWrongLoginOfOnlyOneClientShows() {
        withFiles(secured.plainLogin(), secured.scramLogin("sasl.password=hunter2"))
                .withPropertyValues("secondary.kafka.consumer.properties=" + secured.scramLogin())
                .run(context -> assertLikelyCause(context, "wrong credentials"));
    }

    @Test
    void eachOtherMistakeIsToldApart() {
        Map<String, String> mistakes = Map.of(
                secured.scramLogin("ssl.truststore.location=" + SecuredClusters.path(secured.client.certificate())),
                        "untrusted certificate",
                secured.scramLogin("ssl.truststore.location=absent.pem"), "unreadable key store or trust store",
                secured.scramLogin("sasl.mechanism=PLAIN"), "wrong SASL mechanism",
                secured.scramLogin("security.protocol=SASL_PLAINTEXT"), "wrong protocol: .* expects TLS",
                secured.plainLogin("security.protocol=SASL_SSL"), "wrong protocol: .* does not use TLS",
                secured.plainLogin("security.protocol=PLAINTEXT"), "wrong protocol: .* probably expects SASL",
                secured.plainLogin("bootstrap.servers="
                                + TwinClusters.shared().primary().bootstrapServers()),
                        "wrong protocol: the listener does not use SASL",
                secured.tokenLogin("hunter2"), "no login");
        mistakes.forEach((file, cause) -> withFiles(secured.plainLogin(), file)
                .withPropertyValues("secondary.kafka.health.timeout=1s")
                .run(context ->
                        await().atMost(Duration.ofSeconds(20)).untilAsserted(() -> assertLikelyCause(context, cause))));
    }

    @Test
    void groupProtocolAutoIsDecidedForEachClusterAndLoggedOnce(CapturedOutput output) {
        withFiles(secured.plainLogin(), secured.scramLogin())
                .withPropertyValues(
                        "spring.kafka.consumer.properties.group.protocol=auto",
                        "secondary.kafka.consumer.properties.group.protocol=AUTO")
                .run(context -> {
                    for (String factory : List.of(
                            "kafkaConsumerFactory", "secondaryKafkaConsumerFactory", "secondaryKafkaConsumerFactory")) {
                        context.getBean(factory, ConsumerFactory.class)
                                .createConsumer()
                                .close();
                    }
                });
        assertThat(output)
                .containsOnlyOnce(
                        "Cluster 'primary': group.protocol=auto uses the classic protocol, since group.version is 0")
                .containsOnlyOnce("Cluster 'secondary': group.protocol=auto uses the consumer protocol");
    }

    @Test
    void groupProtocolAutoFallsBackAndSaysWhy(CapturedOutput output) {
        ClusterContexts.at(TwinClusters.shared().primary().bootstrapServers(), "127.0.0.1:" + LocalCluster.freePort())
                .withPropertyValues(
                        "spring.kafka.consumer.properties.group.protocol=auto",
                        "spring.kafka.consumer.heartbeat-interval=1s",
                        "kafka.health.timeout=200ms")
                .withBean(
                        "secondaryKafkaConsumerFactory",
                        ConsumerFactory.class,
                        () -> new DefaultKafkaConsumerFactory<>(Map.of("group.protocol", "auto")))
                .run(context -> {
                    context.getBean(ConsumerFactory.class).createConsumer().close();
                    assertThat(context.getBean("secondaryKafkaConsumerFactory", ConsumerFactory.class)
                                    .getConfigurationProperties()
                                    .get("group.protocol"))
                            .isEqualTo("classic");
                });
        assertThat(output)
                .contains(
                        "uses the classic protocol because of heartbeat.interval.ms",
                        "Cluster 'secondary': group.protocol=auto uses the classic protocol, since the cluster did not say");
    }

    /** The first two are the trust store. */
    private String[] rawKeys(String prefix) {
        return Stream.of(
                        "trust-store-type=PEM",
                        "trust-store-location=file:" + secured.broker.certificate(),
                        "key-store-type=PKCS12",
                        "key-store-location=file:" + secured.client.keyStore(),
                        "key-store-password=" + Identity.PASSWORD)
                .map(setting -> prefix + ".ssl." + setting)
                .toArray(String[]::new);
    }

    private static ApplicationContextRunner withFiles(String primary, String secondary) {
        return ClusterContexts.unaddressed()
                .withPropertyValues(
                        "kafka.consumer.properties=" + primary,
                        "secondary.kafka.producer.properties=" + secondary,
                        "kafka.health.startup.grace=0",
                        "kafka.health.timeout=20s");
    }

    private static void assertBothUp(ApplicationContext context) {
        for (ClusterName side : List.of(ClusterName.PRIMARY, ClusterName.SECONDARY)) {
            Health health = health(context, side);
            assertThat(health.getStatus()).as("%s: %s", side, health).isEqualTo(Status.UP);
        }
    }

    private static void assertLikelyCause(ApplicationContext context, String start) {
        Health health = health(context, ClusterName.SECONDARY);
        assertThat(String.valueOf(health.getDetails().get("likelyCause")))
                .as(health.toString())
                .matches(start + ".*");
        assertThat(health.toString())
                .doesNotContain("hunter2", SecuredClusters.PASSWORD, SecuredClusters.SCRAM_PASSWORD);
    }

    private static Health health(ApplicationContext context, ClusterName side) {
        return context.getBean(side.component("kafkaHealthIndicator"), HealthIndicator.class)
                .health();
    }
}
