package dev.twinkafka.publish;

import static dev.twinkafka.schema.Fixtures.ORDER;
import static dev.twinkafka.schema.Fixtures.ORDER_BODY;
import static dev.twinkafka.schema.Fixtures.framed;
import static dev.twinkafka.schema.Fixtures.hex;
import static dev.twinkafka.schema.Fixtures.utf8;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.twinkafka.autoconfigure.ClusterContexts;
import dev.twinkafka.autoconfigure.KafkaPublisherAutoConfiguration;
import dev.twinkafka.autoconfigure.SchemaRegistryAutoConfiguration;
import dev.twinkafka.schema.SchemaException;
import dev.twinkafka.schema.Topics;
import dev.twinkafka.test.TwinClusters;
import io.micrometer.observation.ObservationRegistry;
import io.micrometer.tracing.Span;
import io.micrometer.tracing.Tracer;
import io.micrometer.tracing.handler.PropagatingSenderTracingObservationHandler;
import io.micrometer.tracing.otel.bridge.OtelCurrentTraceContext;
import io.micrometer.tracing.otel.bridge.OtelPropagator;
import io.micrometer.tracing.otel.bridge.OtelTracer;
import io.opentelemetry.api.trace.SpanKind;
import io.opentelemetry.api.trace.propagation.W3CTraceContextPropagator;
import io.opentelemetry.context.propagation.ContextPropagators;
import io.opentelemetry.sdk.testing.exporter.InMemorySpanExporter;
import io.opentelemetry.sdk.trace.SdkTracerProvider;
import io.opentelemetry.sdk.trace.export.SimpleSpanProcessor;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.errors.RecordTooLargeException;
import org.apache.kafka.common.header.Header;
import org.junit.jupiter.api.Test;
import org.slf4j.MDC;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.beans.factory.annotation.Qualifier;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import tools.jackson.databind.PropertyNamingStrategies;
import tools.jackson.databind.json.JsonMapper;

class KafkaPublisherTests {

    private static final String TRACE_ID = "4bf92f3577b34da6a3ce929d0e0e4736";

    private static final String TRACEPARENT = "00-" + TRACE_ID + "-00f067aa0ba902b7-01";

    private final TwinClusters clusters = TwinClusters.shared();

    private final String topic = Topics.create(clusters.primary());

    private final ApplicationContextRunner runner = ClusterContexts.at(
                    clusters.primary().bootstrapServers(), clusters.secondary().bootstrapServers())
            .withConfiguration(
                    AutoConfigurations.of(SchemaRegistryAutoConfiguration.class, KafkaPublisherAutoConfiguration.class))
            .withUserConfiguration(Publishers.class);

    @Test
    void sendsEachKindOfValueWhateverTheProducersSettings() {
        runner.withPropertyValues(
                        "spring.kafka.producer.value-serializer=org.apache.kafka.common.serialization.LongSerializer",
                        "spring.kafka.producer.transaction-id-prefix=tx-")
                .withBean(
                        JsonMapper.class,
                        () -> JsonMapper.builder()
                                .propertyNamingStrategy(PropertyNamingStrategies.SNAKE_CASE)
                                .build())
                .run(context -> Arrays.asList(
                                utf8("raw"), "text", new byte[0], null, Map.of("a", 1), List.of(1, 2), new Sale("o-1"))
                        .forEach(value ->
                                context.getBean(Publishers.class).primary.send(topic, value)));

        assertThat(Topics.read(clusters.primary(), topic, 7))
                .as("closing the application flushes them")
                .map(record -> record.value() == null ? null : new String(record.value(), UTF_8))
                .containsExactly("raw", "text", "", null, "{\"a\":1}", "[1,2]", "{\"order_id\":\"o-1\"}");
    }

    @Test
    void theQualifierReachesTheSecondaryAndTheFutureWaitsForItsBroker() {
        clusters.secondary().createTopic(topic, 2);
        runner.withPropertyValues("secondary.kafka.producer.acks=0").run(context -> {
            Publication publication = context.getBean(Publishers.class)
                    .secondary
                    .to(topic)
                    .key("k")
                    .timestamp(Instant.ofEpochMilli(7))
                    .header("h", "1")
                    .header("h", 2);

            assertThat(publication.partition(1).send("v").get().partition()).isEqualTo(1);
            assertThat(publication.partition(0).send("v").get().hasOffset()).isTrue();
        });

        assertThat(Topics.read(clusters.secondary(), topic, 1)).singleElement().satisfies(record -> {
            assertThat(record.key()).isEqualTo(utf8("k"));
            assertThat(record.timestamp()).isEqualTo(7);
            assertThat(Topics.headers(record, "h")).containsExactly("1", "2");
        });
        assertThat(Topics.read(clusters.primary(), topic, 0)).isEmpty();
    }

    @Test
    void theCorrelationIdIsTheGivenOneElseTheLoggedOneElseNew() {
        runner.withPropertyValues("kafka.correlation.id.header=x-request").run(context -> {
            KafkaPublisher publisher = context.getBean(KafkaPublisher.class);
            try (MDC.MDCCloseable ignored = MDC.putCloseable("cid", "logged")) {
                publisher.send(topic, null, "v", Map.of("x-request", "given"));
                publisher.send(topic, "v");
            }
            publisher.send(topic, "v");
        });

        assertThat(Topics.read(clusters.primary(), topic, 3))
                .flatMap(record -> Topics.headers(record, "x-request"))
                .satisfiesExactly(
                        id -> assertThat(id).isEqualTo("given"),
                        id -> assertThat(id).isEqualTo("logged"),
                        id -> assertThat(UUID.fromString(id).version()).isEqualTo(4));
    }

    @Test
    void aProducerSpanIsNamedOnceUnderEachOfTheClustersHeaders() {
        InMemorySpanExporter spans = InMemorySpanExporter.create();
        io.opentelemetry.api.trace.Tracer otel = SdkTracerProvider.builder()
                .addSpanProcessor(SimpleSpanProcessor.create(spans))
                .build()
                .get("test");
        Tracer tracer = new OtelTracer(otel, new OtelCurrentTraceContext(), event -> {});
        ObservationRegistry observations = ObservationRegistry.create();
        observations
                .observationConfig()
                .observationHandler(new PropagatingSenderTracingObservationHandler<>(
                        tracer,
                        new OtelPropagator(ContextPropagators.create(W3CTraceContextPropagator.getInstance()), otel)));
        Span parent = tracer.nextSpan().start();

        runner.withBean(ObservationRegistry.class, () -> observations)
                .withPropertyValues("kafka.traceparent.header=x-parent", "kafka.trace.id.header=x-trace")
                .run(context -> {
                    try (Tracer.SpanInScope ignored = tracer.withSpan(parent)) {
                        context.getBean(KafkaPublisher.class)
                                .send(topic, null, "v", Map.of("traceparent", TRACEPARENT))
                                .get();
                    }
                });

        ConsumerRecord<byte[], byte[]> record =
                Topics.read(clusters.primary(), topic, 1).get(0);
        assertThat(spans.getFinishedSpanItems()).singleElement().satisfies(span -> {
            assertThat(span.getKind()).isEqualTo(SpanKind.PRODUCER);
            assertThat(span.getParentSpanId()).isEqualTo(parent.context().spanId());
            assertThat(Topics.headers(record, "traceparent"))
                    .isEqualTo(Topics.headers(record, "x-parent"))
                    .singleElement()
                    .asString()
                    .contains(span.getTraceId() + "-" + span.getSpanId());
            assertThat(Topics.headers(record, "x-trace")).containsExactly(span.getTraceId());
        });
    }

    @Test
    void withNoTracerOnlyTheCallersContextIsPassedOn() {
        runner.withPropertyValues("kafka.trace.id.header=x-trace").run(context -> {
            context.getBean(KafkaPublisher.class).send(topic, null, "v", Map.of("traceparent", TRACEPARENT));
            context.getBean(KafkaPublisher.class).send(topic, "v");
        });

        List<ConsumerRecord<byte[], byte[]>> records = Topics.read(clusters.primary(), topic, 2);
        assertThat(Topics.headers(records.get(0), "traceparent")).containsExactly(TRACEPARENT);
        assertThat(Topics.headers(records.get(0), "x-trace")).containsExactly(TRACE_ID);
        assertThat(records.get(1).headers()).map(Header::key).containsExactly("cid");
    }

    @Test
    void aSubjectFramesTheValueAgainstThatClustersRegistry() {
        int first = clusters.primaryRegistry().register(topic, ORDER);
        int second = clusters.primaryRegistry().register(topic, "\"string\"");
        runner.withPropertyValues(
                        "schema.registry.url=" + clusters.primaryRegistry().url())
                .run(context -> {
                    Publishers publishers = context.getBean(Publishers.class);
                    Publication framed = publishers.primary.to(topic).subject(topic);
                    framed.version(1).send(Map.of("id", "o-1", "quantity", 3));
                    framed.send("a");
                    framed.send(null);

                    assertThatExceptionOfType(SchemaException.class)
                            .isThrownBy(() -> framed.version(1).send(Map.of()));
                    assertThatThrownBy(() -> publishers
                                    .secondary
                                    .to(topic)
                                    .subject(topic)
                                    .send("a"))
                            .hasMessageStartingWith("secondary.schema.registry.url is not set");
                });

        assertThat(Topics.read(clusters.primary(), topic, 3))
                .map(ConsumerRecord::value)
                .containsExactly(framed(first, ORDER_BODY), framed(second, hex("0261")), null);
    }

    @Test
    void aRefusedRecordFailsItsFutureAndNotTheNext() {
        runner.run(context -> {
            KafkaPublisher publisher = context.getBean(KafkaPublisher.class);

            assertThatThrownBy(publisher.send(topic, new byte[2_000_000])::get)
                    .hasCauseInstanceOf(RecordTooLargeException.class);
            assertThat(publisher.send(topic, "v").get().offset()).isZero();
        });
    }

    @Test
    void aDisabledProducerFailsOnUseNamingItsKey() {
        runner.withPropertyValues("secondary.kafka.producer.enabled=false")
                .run(context -> assertThatThrownBy(() ->
                                context.getBean(Publishers.class).secondary.send(topic, "v"))
                        .hasMessageStartingWith("secondary.kafka.producer.enabled is 'false'"));
    }

    record Sale(String orderId) {}

    static class Publishers {

        @Autowired
        KafkaPublisher primary;

        @Autowired
        @Qualifier("secondary")
        KafkaPublisher secondary;
    }
}
