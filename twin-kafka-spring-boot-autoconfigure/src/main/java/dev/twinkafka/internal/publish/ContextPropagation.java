package dev.twinkafka.internal.publish;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.twinkafka.internal.cluster.Cluster;
import dev.twinkafka.internal.cluster.settings.HeaderNames;
import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationRegistry;
import io.micrometer.observation.transport.Kind;
import io.micrometer.observation.transport.SenderContext;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.Headers;
import org.jspecify.annotations.Nullable;
import org.slf4j.MDC;
import org.springframework.util.StringUtils;

/** Writes the correlation id and the trace context on an outgoing record. */
final class ContextPropagation {

    private static final String MDC_KEY = "cid";

    private static final Pattern TRACEPARENT = Pattern.compile("\\p{XDigit}{2}-(\\p{XDigit}{32})-.*");

    private ContextPropagation() {}

    /** Returns the started observation of the send, whose span the headers name. */
    static Observation stamp(Cluster cluster, String topic, Headers headers, ObservationRegistry observations) {
        HeaderNames names = cluster.headerNames();
        if (text(headers, names.correlationId()) == null) {
            String current = MDC.get(MDC_KEY);
            set(
                    headers,
                    names.correlationId(),
                    StringUtils.hasText(current) ? current : UUID.randomUUID().toString());
        }
        Observation observation = Observation.createNotStarted(
                        "twin.kafka.publish", () -> context(cluster, headers), observations)
                .contextualName(topic + " send")
                .lowCardinalityKeyValue("cluster", cluster.alias())
                .lowCardinalityKeyValue("messaging.system", "kafka")
                .lowCardinalityKeyValue("messaging.operation", "publish")
                .lowCardinalityKeyValue("messaging.destination.name", topic)
                .start();
        spreadTraceContext(names, headers);
        return observation;
    }

    private static SenderContext<Headers> context(Cluster cluster, Headers headers) {
        SenderContext<Headers> context =
                new SenderContext<>((carrier, name, value) -> set(headers, name, value), Kind.PRODUCER);
        context.setCarrier(headers);
        context.setRemoteServiceName("Apache Kafka: " + cluster.alias());
        return context;
    }

    /** The tracer's context, or with no tracer the caller's, goes under each of the cluster's names once. */
    private static void spreadTraceContext(HeaderNames names, Headers headers) {
        String standard = text(headers, HeaderNames.STANDARD_TRACEPARENT);
        String traceparent = standard != null ? standard : text(headers, names.traceparent());
        if (traceparent == null) {
            return;
        }
        set(headers, HeaderNames.STANDARD_TRACEPARENT, traceparent);
        set(headers, names.traceparent(), traceparent);
        Matcher parts = TRACEPARENT.matcher(traceparent);
        if (names.traceId() != null && parts.matches()) {
            set(headers, names.traceId(), parts.group(1));
        }
    }

    private static @Nullable String text(Headers headers, String name) {
        Header header = headers.lastHeader(name);
        return header == null || header.value() == null || header.value().length == 0
                ? null
                : new String(header.value(), UTF_8);
    }

    private static void set(Headers headers, String name, String value) {
        headers.remove(name).add(name, value.getBytes(UTF_8));
    }
}
