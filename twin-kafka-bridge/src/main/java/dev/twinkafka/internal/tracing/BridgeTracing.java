package dev.twinkafka.internal.tracing;

import dev.twinkafka.internal.cluster.settings.HeaderNames;
import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationRegistry;
import io.micrometer.observation.transport.Kind;
import io.micrometer.observation.transport.ReceiverContext;
import io.micrometer.tracing.Span;
import io.micrometer.tracing.handler.TracingObservationHandler;
import java.util.function.Function;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/**
 * How bridges take part in traces.
 *
 * @param enabled false where the application propagates no W3C context; trace headers then cross unchanged
 * @param samplingProbability for traces that arrive as a bare id, with no decision of their own
 */
public record BridgeTracing(ObservationRegistry observations, boolean enabled, double samplingProbability) {

    public static final BridgeTracing OFF = new BridgeTracing(ObservationRegistry.NOOP, false, 0);

    /**
     * @param carried the record's other propagation headers
     * @param forHandler whether user code will run in the trace, and so needs a context even when it is not sampled
     */
    public Trace start(
            String route,
            ConsumerRecord<byte[], byte[]> record,
            TraceParent parent,
            Function<String, @Nullable String> carried,
            boolean forHandler) {
        if (!parent.sampled() && !forHandler) {
            return new Trace(parent.withSpan(TraceParent.randomSpanId()), null);
        }
        ReceiverContext<TraceParent> context = new ReceiverContext<>(
                (carrier, name) ->
                        name.equals(HeaderNames.STANDARD_TRACEPARENT) ? carrier.format() : carried.apply(name),
                Kind.CONSUMER);
        context.setCarrier(parent);
        Observation observation = Observation.createNotStarted("twin.kafka.bridge.trace", () -> context, observations)
                .contextualName(route + " bridge")
                .lowCardinalityKeyValue("route", route)
                .highCardinalityKeyValue("messaging.system", "kafka")
                .highCardinalityKeyValue("messaging.destination.name", record.topic())
                .highCardinalityKeyValue("messaging.destination.partition.id", Integer.toString(record.partition()))
                .highCardinalityKeyValue("messaging.kafka.offset", Long.toString(record.offset()))
                .start();
        TracingObservationHandler.TracingContext tracing = context.get(TracingObservationHandler.TracingContext.class);
        Span span = tracing == null ? null : tracing.getSpan();
        boolean continued =
                span != null && parent.traceId().equals(span.context().traceId());
        return new Trace(
                parent.withSpan(span != null && continued ? span.context().spanId() : TraceParent.randomSpanId()),
                observation);
    }
}
