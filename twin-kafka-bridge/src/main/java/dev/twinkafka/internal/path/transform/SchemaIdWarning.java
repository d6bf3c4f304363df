package dev.twinkafka.internal.path.transform;

import dev.twinkafka.internal.route.CopyMode;
import dev.twinkafka.internal.route.Route;
import dev.twinkafka.internal.schema.Schemas;
import java.nio.ByteBuffer;
import org.apache.kafka.common.header.Headers;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Says once that a route copies schema ids untranslated between two registries. Any thread may use it. */
public final class SchemaIdWarning {

    private static final Logger LOG = LoggerFactory.getLogger(SchemaIdWarning.class);

    private static final int FRAME_BYTES = 5;

    private final Route route;

    private volatile boolean ofKeys;

    private volatile boolean ofValues;

    SchemaIdWarning(Route route, boolean registriesDiffer) {
        this.route = route;
        this.ofKeys = registriesDiffer;
        this.ofValues = registriesDiffer;
    }

    /** Whether there is reason to warn, and it has not. Only until then is a batch opened for it. */
    public boolean pending() {
        return ofKeys && ofValues;
    }

    public void key(String topic, String target, @Nullable ByteBuffer key, Headers headers) {
        if (ofKeys && isFramed(key, headers, Schemas.KEY_ID_HEADER)) {
            ofKeys = false;
            warn(topic, target, "key");
        }
    }

    public void value(String topic, String target, @Nullable ByteBuffer value, Headers headers) {
        if (ofValues && isFramed(value, headers, Schemas.VALUE_ID_HEADER)) {
            ofValues = false;
            warn(topic, target, "value");
        }
    }

    /** A small binary number also begins with a zero, but then so does the id that it would have. */
    private static boolean isFramed(@Nullable ByteBuffer data, Headers headers, String idHeader) {
        return data != null
                && ((data.remaining() >= FRAME_BYTES
                                && data.get(data.position()) == 0
                                && data.getInt(data.position() + 1) > 0)
                        || headers.lastHeader(idHeader) != null);
    }

    private void warn(String topic, String target, String part) {
        LOG.warn(
                "Route {} copies records of {} that carry a schema id in their {}, and the two clusters have different registries: readers of {} "
                        + "will fail or misread them. Set {}{}={}, or key,value for both.",
                route.id(),
                topic,
                part,
                target,
                route.copy() == CopyMode.BATCHES ? route.key("copy") + "=records and " : "",
                route.key("schema.translate"),
                part);
    }
}
