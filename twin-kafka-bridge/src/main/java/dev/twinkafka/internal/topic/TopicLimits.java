package dev.twinkafka.internal.topic;

import dev.twinkafka.internal.cluster.admin.TopicSettings;
import java.util.Map;
import org.apache.kafka.common.config.TopicConfig;
import org.jspecify.annotations.Nullable;

/** What a target topic is known to accept. The broker has the last word: these only say which records to send alone. */
public record TopicLimits(int maxBytes, boolean needsKey, long maxAheadMs, long maxBehindMs) {

    /** Kafka's defaults, for a topic whose settings may not be read. */
    public static final TopicLimits ASSUMED = new TopicLimits(1_048_588, false, 3_600_000, Long.MAX_VALUE);

    /** Allows for the two clocks, and for the time that a record spends in flight. */
    private static final long CLOCK_MARGIN_MS = 5_000;

    public static TopicLimits of(TopicSettings topic) {
        Map<String, String> settings = topic.values();
        boolean restamps = topic.restamps();
        return new TopicLimits(
                (int) number(settings, TopicConfig.MAX_MESSAGE_BYTES_CONFIG, ASSUMED.maxBytes),
                topic.compacted(),
                restamps
                        ? Long.MAX_VALUE
                        : number(settings, TopicConfig.MESSAGE_TIMESTAMP_AFTER_MAX_MS_CONFIG, Long.MAX_VALUE),
                restamps
                        ? Long.MAX_VALUE
                        : number(settings, TopicConfig.MESSAGE_TIMESTAMP_BEFORE_MAX_MS_CONFIG, Long.MAX_VALUE));
    }

    private static long number(Map<String, String> settings, String key, long otherwise) {
        String value = settings.get(key);
        return value != null && value.matches("\\d+") ? Long.parseLong(value) : otherwise;
    }

    public boolean mayRefuse(int bytes, boolean hasKey, @Nullable Long timestamp, long nowMs) {
        return bytes > maxBytes
                || (needsKey && !hasKey)
                || (timestamp != null
                        && (timestamp - nowMs > Math.max(maxAheadMs - CLOCK_MARGIN_MS, 0)
                                || nowMs - timestamp > maxBehindMs - CLOCK_MARGIN_MS));
    }
}
