package dev.twinkafka.bridge;

import static dev.twinkafka.bridge.Rig.headers;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;
import static org.awaitility.Awaitility.await;

import io.opentelemetry.sdk.testing.exporter.InMemorySpanExporter;
import io.opentelemetry.sdk.trace.SpanProcessor;
import io.opentelemetry.sdk.trace.data.SpanData;
import io.opentelemetry.sdk.trace.export.SimpleSpanProcessor;
import java.util.List;
import java.util.function.Function;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.header.Header;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.slf4j.MDC;
import org.springframework.context.annotation.Bean;

class TracingTests {

    private static final String TRACE = "4bf92f3577b34da6a3ce929d0e0e4736";

    private static final String PARENT = "00-" + TRACE + "-00f067aa0ba902b7-01";

    @RegisterExtension
    final Rig rig = new Rig();

    static class Spans {

        final InMemorySpanExporter exported = InMemorySpanExporter.create();

        @Bean
        SpanProcessor recorder() {
            return SimpleSpanProcessor.create(exported);
        }

        @Bean
        Function<String, String> mdc() {
            return value -> MDC.get("traceId") + " " + MDC.get("cid");
        }
    }

    @Test
    void eachHopLeavesOneTraceparentOfTheSameTraceAndOnlySampledRecordsMakeSpans() {
        String topic = rig.topic(rig.a, "in", 1);
        String unsampled = "00-" + "7".repeat(32) + "-00f067aa0ba902b7-00";
        rig.send(
                rig.a,
                List.of(
                        Rig.record(
                                topic,
                                0,
                                "k",
                                "sampled",
                                "traceparent",
                                "stale",
                                "traceparent",
                                PARENT,
                                "tracestate",
                                "a=b"),
                        Rig.record(topic, 0, "k", "unsampled", "traceparent", unsampled),
                        Rig.record(topic, 0, "k", "damaged", "traceparent", "junk"),
                        Rig.record(topic, 0, "k", "plain")));

        Rig.App app = rig.start(
                List.of(Rig.Full.class, Spans.class),
                ".topics=~in",
                "twin-kafka.routes.back.from=secondary",
                "twin-kafka.routes.back.topics=~in",
                "twin-kafka.routes.back.target-topic=~returned");

        List<ConsumerRecord<byte[], byte[]>> copies = rig.awaitRecords(rig.a, rig.name("returned"), 4);
        List<SpanData> spans = await().until(
                        app.context().getBean(Spans.class).exported::getFinishedSpanItems, all -> all.size() >= 2);
        assertThat(spans)
                .extracting(SpanData::getName, SpanData::getTraceId)
                .containsExactlyInAnyOrder(tuple("r bridge", TRACE), tuple("back bridge", TRACE));
        SpanData first = spans.stream()
                .filter(span -> span.getParentSpanId().equals("00f067aa0ba902b7"))
                .findFirst()
                .orElseThrow();
        SpanData second = spans.stream()
                .filter(span -> span.getParentSpanId().equals(first.getSpanId()))
                .findFirst()
                .orElseThrow();
        assertThat(headers(copies.get(0), "traceparent"))
                .containsExactly("00-" + TRACE + "-" + second.getSpanId() + "-01");
        assertThat(headers(copies.get(0), "tracestate")).containsExactly("a=b");
        assertThat(headers(copies.get(1), "traceparent"))
                .singleElement()
                .asString()
                .matches("00-7{32}-[0-9a-f]{16}-00")
                .isNotEqualTo(unsampled);
        assertThat(headers(copies.get(2), "traceparent")).containsExactly("junk");
        assertThat(copies.get(3).headers()).extracting(Header::key).containsExactly("twin.provenance");
    }

    @Test
    void valuesMoveBetweenHeaderNamesAndHandlersSeeThemInTheMdc() {
        String topic = rig.topic(rig.a, "in", 1);
        rig.send(
                rig.a,
                List.of(
                        Rig.record(topic, 0, "k", "custom", "X-Parent", PARENT, "X-Request", "r-1\n"),
                        Rig.record(topic, 0, "k", "legacy", "X-Trace", "A3CE929D0E0E4736"),
                        Rig.record(topic, 0, "k", "none")));

        rig.start(
                List.of(Rig.Full.class, Spans.class),
                ".topics=~in",
                ".handler=mdc",
                ".correlation.id.header=X-Request",
                ".traceparent.header=X-Parent",
                "kafka.trace.id.header=X-Trace",
                "secondary.kafka.trace.id.header=trace_id",
                "secondary.kafka.traceparent.header=cloud-parent");

        List<ConsumerRecord<byte[], byte[]>> copies = rig.awaitRecords(rig.b, topic, 3);
        assertThat(Rig.values(copies))
                .containsExactly(TRACE + " r-1\\u000a", "0000000000000000a3ce929d0e0e4736 null", "null null");
        assertThat(copies.get(0).headers())
                .extracting(Header::key)
                .containsExactly("cid", "traceparent", "cloud-parent", "twin.provenance");
        assertThat(headers(copies.get(0), "cloud-parent"))
                .isEqualTo(headers(copies.get(0), "traceparent"))
                .singleElement()
                .asString()
                .contains(TRACE);
        assertThat(headers(copies.get(1), "trace_id")).containsExactly("A3CE929D0E0E4736");
        assertThat(headers(copies.get(1), "traceparent"))
                .singleElement()
                .asString()
                .startsWith("00-0000000000000000a3ce929d0e0e4736-");
    }

    @Test
    void withTracingOffTheHeaderIsUnchanged() {
        String topic = rig.topic(rig.a, "in", 1);
        rig.send(rig.a, List.of(Rig.record(topic, 0, "k", "v", "traceparent", PARENT)));

        rig.start(List.of(Rig.Full.class), ".topics=~in", "management.tracing.export.enabled=false");

        assertThat(headers(rig.awaitRecords(rig.b, topic, 1).get(0), "traceparent"))
                .containsExactly(PARENT);
    }
}
