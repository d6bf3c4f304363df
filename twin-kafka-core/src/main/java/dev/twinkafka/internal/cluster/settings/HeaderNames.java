package dev.twinkafka.internal.cluster.settings;

import org.jspecify.annotations.Nullable;

/**
 * The headers that carry correlation and trace context on one cluster.
 *
 * @param correlationId holds the correlation id
 * @param traceId holds a bare trace id, for systems that predate W3C trace context
 * @param traceparent holds W3C trace context; a custom name is written beside the standard one
 */
public record HeaderNames(String correlationId, @Nullable String traceId, String traceparent) {

    public static final String STANDARD_TRACEPARENT = "traceparent";

    public static final HeaderNames DEFAULTS = new HeaderNames("cid", null, STANDARD_TRACEPARENT);
}
