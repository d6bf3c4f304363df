package dev.twinkafka.internal.tracing;

import java.util.HexFormat;
import java.util.Locale;
import java.util.concurrent.ThreadLocalRandom;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** W3C trace context, as the {@code traceparent} header holds it. */
public record TraceParent(String traceId, String spanId, String flags) {

    private static final Pattern FORMAT =
            Pattern.compile("(?!ff)[0-9a-f]{2}-(?!0{32})([0-9a-f]{32})-(?!0{16})([0-9a-f]{16})-([0-9a-f]{2})(-.*)?");

    private static final Pattern LEGACY_ID = Pattern.compile("(?!0+$)(?:[0-9a-f]{16}){1,2}");

    private static final HexFormat HEX = HexFormat.of();

    /** Null if it is not trace context. */
    public static @Nullable TraceParent parse(@Nullable String header) {
        Matcher parts = header == null ? null : FORMAT.matcher(header.strip());
        return parts != null && parts.matches()
                ? new TraceParent(parts.group(1), parts.group(2), parts.group(3))
                : null;
    }

    /** Context for a bare trace id of 64 or 128 bits, or a UUID. It names no span, so one is made up. */
    public static @Nullable TraceParent ofLegacyId(@Nullable String header, double samplingProbability) {
        String id = header == null ? "" : header.strip().replace("-", "").toLowerCase(Locale.ROOT);
        if (!LEGACY_ID.matcher(id).matches()) {
            return null;
        }
        // By the id, so that all records of one trace are sampled alike.
        boolean sampled = (id.hashCode() * 0x9E3779B9 >>> 1) / (double) Integer.MAX_VALUE < samplingProbability;
        return new TraceParent("0".repeat(32 - id.length()) + id, randomSpanId(), sampled ? "01" : "00");
    }

    boolean sampled() {
        return (HexFormat.fromHexDigits(flags) & 1) != 0;
    }

    TraceParent withSpan(String span) {
        return new TraceParent(traceId, span, flags);
    }

    static String randomSpanId() {
        return HEX.toHexDigits(ThreadLocalRandom.current().nextLong() | 1);
    }

    public String format() {
        return "00-" + traceId + "-" + spanId + "-" + flags;
    }
}
