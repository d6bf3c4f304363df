package dev.twinkafka.internal.path.transform;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.twinkafka.internal.cluster.settings.HeaderNames;
import dev.twinkafka.internal.path.buffer.BufferedRecord;
import dev.twinkafka.internal.route.RecordHandler;
import dev.twinkafka.internal.route.Route;
import dev.twinkafka.internal.support.Printable;
import dev.twinkafka.internal.tracing.BridgeTracing;
import dev.twinkafka.internal.tracing.Trace;
import dev.twinkafka.internal.tracing.TraceParent;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.header.internals.RecordHeader;
import org.jspecify.annotations.Nullable;
import org.slf4j.MDC;

/** Carries correlation and trace context from the source's header names to the target's. All other headers are left alone. */
final class ContextHeaders {

    private static final String MDC_CORRELATION_ID = "cid";

    private static final int MAX_LOGGED_ID = 128;

    private static final String STANDARD = HeaderNames.STANDARD_TRACEPARENT;

    private final String route;

    private final HeaderNames source;

    private final HeaderNames target;

    private final BridgeTracing tracing;

    ContextHeaders(Route route, HeaderNames target, BridgeTracing tracing) {
        this.route = route.id();
        this.source = route.headerNames();
        this.target = target;
        this.tracing = tracing;
    }

    /** Continues the record's trace, if it has one. Retries stay in the span of the first try. */
    void startTrace(BufferedRecord buffered, boolean forHandler) {
        Headers headers = buffered.record.headers();
        if (!tracing.enabled() || buffered.trace != null || !headers.iterator().hasNext()) {
            return;
        }
        String header = text(headers, STANDARD);
        TraceParent parent = TraceParent.parse(header != null ? header : text(headers, source.traceparent()));
        if (parent == null && source.traceId() != null) {
            parent = TraceParent.ofLegacyId(text(headers, source.traceId()), tracing.samplingProbability());
        }
        if (parent != null) {
            buffered.trace = tracing.start(route, buffered.record, parent, name -> text(headers, name), forHandler);
        }
    }

    /** The headers in which {@link #startTrace} may find a trace. */
    Stream<String> traceHeaders() {
        return tracing.enabled()
                ? Stream.concat(Stream.of(STANDARD, source.traceparent()), Stream.ofNullable(source.traceId()))
                : Stream.empty();
    }

    /** Runs user code with the record's trace and correlation id in the logging MDC. */
    <T> T inScope(BufferedRecord buffered, Supplier<T> work) {
        String correlationId = text(buffered.record.headers(), source.correlationId());
        if (correlationId != null) {
            MDC.put(MDC_CORRELATION_ID, Printable.of(correlationId, MAX_LOGGED_ID));
        }
        try {
            Trace trace = buffered.trace;
            return trace == null ? work.get() : trace.inScope(work);
        } finally {
            if (correlationId != null) {
                MDC.remove(MDC_CORRELATION_ID);
            }
        }
    }

    /** The copy's headers, in a list of its own. */
    List<Header> rewrite(BufferedRecord buffered, RecordHandler.Draft draft) {
        List<Header> fromHandler = draft.headers();
        Header[] original = buffered.record.headers().toArray();
        List<Header> headers = new ArrayList<>(original.length + fromHandler.size() + 1);
        Collections.addAll(headers, original);
        if (!fromHandler.isEmpty() || !draft.removedHeaders().isEmpty()) {
            headers.removeIf(header -> draft.removedHeaders().contains(header.key())
                    || fromHandler.stream().anyMatch(own -> own.key().equals(header.key())));
            headers.addAll(fromHandler);
        }
        if (headers.isEmpty()) {
            return headers;
        }
        move(headers, source.correlationId(), target.correlationId());
        String sourceTraceId = source.traceId();
        String targetTraceId = target.traceId();
        if (sourceTraceId != null && targetTraceId != null) {
            move(headers, sourceTraceId, targetTraceId);
        }
        Trace trace = buffered.trace;
        if (trace != null) {
            writeTraceparent(headers, trace.outgoing().format().getBytes(UTF_8));
        } else if (!source.traceparent().equals(target.traceparent())) {
            Header carried = buffered.record.headers().lastHeader(STANDARD);
            carried = carried != null ? carried : buffered.record.headers().lastHeader(source.traceparent());
            if (carried != null && carried.value() != null) {
                writeTraceparent(headers, carried.value());
            }
        }
        return headers;
    }

    private void writeTraceparent(List<Header> headers, byte[] value) {
        if (!source.traceparent().equals(STANDARD) && !source.traceparent().equals(target.traceparent())) {
            headers.removeIf(header -> header.key().equals(source.traceparent()));
        }
        setOnce(headers, STANDARD, value);
        setOnce(headers, target.traceparent(), value);
    }

    /** Leaves exactly one header of the name, where the first one stood. */
    private static void setOnce(List<Header> headers, String name, byte[] value) {
        int index = 0;
        while (index < headers.size() && !headers.get(index).key().equals(name)) {
            index++;
        }
        headers.removeIf(header -> header.key().equals(name));
        headers.add(index, new RecordHeader(name, value));
    }

    private static void move(List<Header> headers, String from, String to) {
        if (!from.equals(to) && headers.stream().anyMatch(header -> header.key().equals(from))) {
            headers.removeIf(header -> header.key().equals(to));
            headers.replaceAll(header -> header.key().equals(from) ? new RecordHeader(to, header.value()) : header);
        }
    }

    private static @Nullable String text(Headers headers, String name) {
        Header header = headers.lastHeader(name);
        return header == null || header.value() == null ? null : new String(header.value(), UTF_8);
    }
}
