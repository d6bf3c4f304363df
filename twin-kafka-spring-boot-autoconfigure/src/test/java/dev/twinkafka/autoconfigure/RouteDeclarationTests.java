package dev.twinkafka.autoconfigure;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.twinkafka.internal.autoconfigure.properties.InvalidSettingFailureAnalyzer;
import dev.twinkafka.internal.autoconfigure.properties.KnownKeys;
import dev.twinkafka.internal.autoconfigure.properties.TwinKafkaProperties;
import dev.twinkafka.internal.runtime.BridgeEngine;
import dev.twinkafka.listener.BridgeListener;
import dev.twinkafka.test.LocalCluster;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.diagnostics.FailureAnalysis;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.core.env.SystemEnvironmentPropertySource;
import org.springframework.kafka.support.Acknowledgment;

class RouteDeclarationTests {

    private static final String NOWHERE = "127.0.0.1:" + LocalCluster.freePort();

    private static ApplicationContextRunner with(String settings) {
        return ClusterContexts.at(NOWHERE, NOWHERE)
                .withConfiguration(
                        AutoConfigurations.of(BridgesAutoConfiguration.class, SchemaRegistryAutoConfiguration.class))
                .withPropertyValues("twin-kafka.auto-startup=false")
                .withPropertyValues(Arrays.stream(settings.split(" & "))
                        .map(setting -> setting.startsWith(".") ? "twin-kafka.routes.r" + setting : setting)
                        .toArray(String[]::new));
    }

    private static void assertRefused(ApplicationContextRunner runner, String... expected) {
        runner.run(context -> {
            FailureAnalysis analysis = new InvalidSettingFailureAnalyzer().analyze(context.getStartupFailure());
            assertThat(analysis)
                    .as("analysis of %s", context.getStartupFailure())
                    .isNotNull();
            assertThat(analysis.getDescription() + " " + analysis.getAction())
                    .contains(expected)
                    .doesNotContain("hunter2");
        });
    }

    @ParameterizedTest
    @CsvSource(delimiter = ';', quoteCharacter = '`', textBlock = """
            .target-topic=x                               ; Route 'r': twin-kafka.routes.r.topics is not set ; topic-pattern
            twin-kafka.routes.r=                          ; Route 'r': twin-kafka.routes.r.topics is not set ; topic-pattern
            .topic-pattern=*                              ; routes.r.topic-pattern is '*'        ; .* for all
            .topic-pattern=a, (b                          ; routes.r.topic-pattern is '(b'       ; Unclosed group
            .topic-pattern=,                              ; routes.r.topics is not set           ; topic-pattern
            .topic-pattern=a(.*), b & .target-topic={1}   ; routes.r.target-topic is '{1}'       ; is none of
            .topics=a & .sync-groups=a, ${UNSET_GROUP}    ; routes.r.sync-groups                 ; give it a default
            .topics=a & twin-kafka.partition-metrics-limit=all ; partition-metrics-limit is 'all' ; a whole number
            .topics=a & twin-kafka.partition-metrics-limit=-1  ; partition-metrics-limit is '-1'  ; 0 or more
            .topics=orders.*                              ; routes.r.topics is 'orders.*'        ; use topic-pattern
            .topics=${UNSET_TOPIC}                        ; routes.r.topics is '${UNSET_TOPIC}'  ; give it a default
            .topics=a & .topic-pattern=b                  ; routes.r.topic-pattern is 'b'        ; Keep one
            .topics=a & .target.topic=b                   ; routes.r.target.topic is 'b'         ; Did you mean 'target-topic'
            .topic=a                                      ; Route 'r': twin-kafka.routes.r.topic is 'a' ; Did you mean 'topics'
            .topics=a & .target-topic.topic=              ; routes.r.target-topic.topic          ; in quotes
            .topics=a & .sasl.jaas.config=hunter2         ; routes.r.sasl.jaas.config            ; Remove it
            twin-kafka.route.r.topics=a                   ; twin-kafka.route.r.topics is 'a'     ; routes
            twin-kafka.flows.f.topics=a                   ; twin-kafka.flows.f.topics is 'a'     ; target-topic
            .topics=a & .from=cloud                       ; routes.r.from is 'cloud'             ; primary, secondary
            .topics=a & .ttl=soon                         ; routes.r.ttl is 'soon'               ; a duration
            .topics=a & .concurrency=0                    ; routes.r.concurrency is '0'          ; 1 or more
            .topics=a & .max-record-size=0                ; routes.r.max-record-size is '0B'     ; 1B or more
            .topics=a & .max-record-size=big              ; routes.r.max-record-size is 'big'    ; a size such as
            .topics=a & .max-buffer-size=32               ; routes.r.max-buffer-size is '32B'    ; 1MB or more
            .topics=a & .partition=x                      ; routes.r.partition is 'x'            ; whole number
            .topics=a & .start=2026-01-01                 ; routes.r.start is '2026-01-01'       ; T08:00:00Z
            .topics=a & .target-topic={2}                 ; routes.r.target-topic is '{2}'       ; position 1
            .topics=a & .target-topic=a b                 ; routes.r.target-topic is 'a b'       ; position 2
            .topics=a & .handler=nobody                   ; routes.r.handler is 'nobody'         ; no bean named
            .topics=a & .rules[0]=input.key(a) -> drop    ; routes.r.rules                       ; default -> fail
            .topics=a & .rules[0]=default -> flow://f     ; routes.r.rules[0]                    ; no flow f at position 19
            .topics=a & .rules[0]=default -> task://t     ; routes.r.rules[0]                    ; no bean named t at position 19
            .topics=a & .dlq-topic=a                      ; routes.r.dlq-topic is 'a'            ; another topic
            .topics=a & .schema.subject=s                 ; Route 'r'                            ; secondary.schema.registry.url
            .topics=a & kafka.flow.max.retries=-1         ; kafka.flow.max.retries is '-1'       ; 0 or more
            .topics=a & kafka.consumer.enabled=false      ; Route 'r'                            ; kafka.consumer.enabled
            .topics=a & secondary.kafka.producer.enabled=false ; Route 'r'                       ; secondary.kafka.producer.enabled
            .topics=a & .dlq-topic=d & kafka.producer.enabled=false ; routes.r.dlq-topic=d       ; kafka.producer.enabled
            .topics=a & .sync-groups=g & secondary.kafka.consumer.enabled=false ; sync-groups=g  ; secondary.kafka.consumer.enabled
            .topics=a & .delivery=exactly-once & secondary.kafka.consumer.enabled=false ; exactly-once ; secondary.kafka.consumer.enabled
            .topics=a & .group=g & twin-kafka.routes.s.topics=a & twin-kafka.routes.s.group=g ; .group is 'g' ; a group of its own
            """)
    void wrongSettingNamesTheKeyTheValueAndTheFix(String settings, String problem, String fix) {
        assertRefused(with(settings), problem, fix);
    }

    @ParameterizedTest
    @CsvSource({
        ".topics=a, 104857600, 33554432",
        ".topics=a & .max-record-size=2KB & .max-buffer-size=1MB, 2048, 1048576"
    })
    void memoryLimitsAreBoundInBytes(String settings, long record, long buffer) {
        with(settings)
                .run(context -> assertThat(context.getBean(BridgeEngine.class).routes())
                        .extracting(
                                route -> route.limits().maxRecordBytes(),
                                route -> route.limits().maxBufferBytes())
                        .containsExactly(tuple(record, buffer)));
    }

    static class TwoPayloads {

        @BridgeListener(topics = "a")
        void copy(String one, String other) {}
    }

    static class Acknowledging {

        @BridgeListener(topics = "a")
        void copy(String value, Acknowledgment acknowledgment) {}
    }

    static class Blocking {

        @BridgeListener(topics = "a")
        Future<String> copy(String value) {
            return null;
        }
    }

    @Test
    void unusableMethodIsNamedWithTheReason() {
        assertRefused(
                with("a=b").withBean(TwoPayloads.class),
                "TwoPayloads.copy",
                "two of its parameters",
                "A handler takes");
        assertRefused(with("a=b").withBean(Acknowledging.class), "no Acknowledgment", "CompletionStage");
        assertRefused(with("a=b").withBean(Blocking.class), "returns a Future");
    }

    @ParameterizedTest
    @CsvSource(delimiter = ';', quoteCharacter = '`', textBlock = """
            consumer:|  - {topic: a, flow: f}|  - {topic: b, flwo: f}            ; entry 2 at line 3 ; Did you mean 'flow'
            consumer:|  - {topic-pattern: a, flow: f}                            ; entry 1           ; Set group
            consumer:|  - {topic: a, flows: ['default => drop']}                 ; entry 1 at line 2 ; at position 16
            consumer:|  - {topic: a, flow: f, ttl: soon}                         ; entry 1           ; ttl is 'soon'
            consumer:|  - {topic: '${UNSET_TOPIC}', flow: f}                     ; entry 1           ; UNSET_TOPIC
            consumer:|  - topic: a|    topic: b                                  ; entry 1           ; set twice
            consumer:|  - topic: [a                                              ; not YAML at line  ; single quotes
            consumer:|  - topic:\u00a0a|    flow: f ; not YAML at line 3 ; no-break spaces
            consumers: []                                                        ; no section        ; consumer:
            """)
    void wrongAdapterFileIsNamedWithItsEntry(String text, String place, String fix, @TempDir Path folder)
            throws IOException {
        Path file = Files.writeString(folder.resolve("adapter.yaml"), text.replace('|', '\n'));
        assertRefused(
                with("twin-kafka.flows.f.target-topic=t & yaml.kafka.flow.adapter=file:" + file),
                file.toString(),
                place,
                fix);
    }

    @Test
    void spellingsOfOneIdAreOneRouteAndVariablesWin() {
        Map<String, Object> variables = Map.of(
                "TWINKAFKA_ROUTES_TOCLOUD_CONCURRENCY",
                "3",
                "TWIN_KAFKA_ROUTES_TO_CLOUD_DLQ_TOPIC",
                "dead",
                "TWIN_KAFKA_ROUTES_OTHER_ONE_TOPICS",
                "x,y",
                "TWIN_KAFKA_PORT",
                "tcp://unrelated");
        with("twin-kafka.routes.to-cloud.topics=a & twin-kafka.routes.to-cloud.concurrency=2 & twin-kafka.routes.toCloud.maxRetries=9")
                .withInitializer(context -> context.getEnvironment()
                        .getPropertySources()
                        .addFirst(new SystemEnvironmentPropertySource("test-systemEnvironment", variables)))
                .run(context -> assertThat(context.getBean(BridgeEngine.class).routes())
                        .extracting(
                                route -> KnownKeys.squash(route.source().group()),
                                route -> route.source().topics().names(),
                                route -> route.limits().concurrency(),
                                route -> route.failures().deadLetterTopic(),
                                route -> route.failures().maxRetries())
                        .containsExactly(
                                tuple("twinkafkaotherone", List.of("x", "y"), 1, null, 3),
                                tuple("twinkafkatocloud", List.of("a"), 3, "dead", 9)));
    }

    @Test
    void annotationHasAnAttributeForEveryRouteKeyThatGoesWithAHandler() {
        assertThat(Arrays.stream(BridgeListener.class.getDeclaredMethods())
                        .map(method -> KnownKeys.squash(method.getName().replaceAll("^(from|to)Cluster$", "$1")))
                        .distinct()
                        .filter(name -> !name.equals("id")))
                .containsExactlyInAnyOrderElementsOf(KnownKeys.of(TwinKafkaProperties.RouteKeys.class).stream()
                        .map(KnownKeys::squash)
                        .filter(key -> !key.matches("handler|copy"))
                        .toList());
    }
}
