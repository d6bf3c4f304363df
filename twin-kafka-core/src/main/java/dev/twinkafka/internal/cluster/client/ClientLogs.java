package dev.twinkafka.internal.cluster.client;

import dev.twinkafka.internal.config.TokenEndpoints;
import dev.twinkafka.internal.support.BoundedCache;
import java.time.Duration;
import java.util.Map;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.kafka.clients.CommonClientConfigs;

/**
 * Decides which log lines of the Kafka clients that twin-kafka owns are worth writing. Those clients share their loggers
 * with the application's, so they are told apart by the client id that starts each line.
 */
public final class ClientLogs {

    private static final Pattern CLIENT_ID = Pattern.compile("\\[[^\\]]*?clientId=([^,\\]]+)[^\\]]*]");

    private static final int KIND_LENGTH = 60;

    private final BoundedCache<String, Boolean> clientIds = new BoundedCache<>(10_000);
    private final BoundedCache<String, Boolean> written = new BoundedCache<>(1_000, Duration.ofHours(1));
    private final ThreadLocal<Boolean> building = new ThreadLocal<>();

    /** Builds a client, and counts what is logged meanwhile and later under its id as that client's. */
    public <T> T build(Map<String, Object> settings, Function<Map<String, Object>, T> constructor) {
        clientIds.put(String.valueOf(settings.get(CommonClientConfigs.CLIENT_ID_CONFIG)), true);
        TokenEndpoints.allow(settings);
        building.set(true);
        try {
            return constructor.apply(settings);
        } finally {
            building.remove();
        }
    }

    /** True for an owned client's routine line, and for its warning if the like was written in the past hour. */
    public boolean isNoise(String message, boolean warning) {
        Matcher prefix = CLIENT_ID.matcher(message);
        boolean named = prefix.lookingAt();
        if (named ? clientIds.getIfPresent(prefix.group(1)) == null : building.get() == null) {
            return false;
        }
        // A deserializer's exception is how a poll is held to its size in bytes.
        if (!warning || message.contains("Deserializers with error")) {
            return true;
        }
        String kind = message.substring(named ? prefix.end() : 0).replaceAll("\\([^)]*\\)|-?\\d+", "");
        String key = kind.substring(0, Math.min(KIND_LENGTH, kind.length()));
        if (written.getIfPresent(key) != null) {
            return true;
        }
        written.put(key, true);
        return false;
    }
}
