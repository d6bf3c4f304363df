package dev.twinkafka.internal.path.delivery;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.common.errors.UnsupportedCompressionTypeException;
import org.apache.kafka.common.errors.UnsupportedForMessageFormatException;
import org.apache.kafka.common.errors.UnsupportedVersionException;
import org.jspecify.annotations.Nullable;

/**
 * The compression to try for a record, in order. A topic's limit counts compressed bytes, so a record that its producer
 * squeezed into the source may need a stronger codec than a route's quick one.
 */
public enum Codec {
    CONFIGURED(Map.of()),
    GZIP(Map.of(ProducerConfig.COMPRESSION_TYPE_CONFIG, "gzip", ProducerConfig.COMPRESSION_GZIP_LEVEL_CONFIG, 9)),
    ZSTD(Map.of(ProducerConfig.COMPRESSION_TYPE_CONFIG, "zstd", ProducerConfig.COMPRESSION_ZSTD_LEVEL_CONFIG, 12));

    private final Map<String, Object> settings;

    Codec(Map<String, Object> settings) {
        this.settings = settings;
    }

    Map<String, Object> appliedTo(Map<String, Object> producerSettings) {
        Map<String, Object> all = new HashMap<>(producerSettings);
        all.putAll(settings);
        return all;
    }

    /** Whether an error says that the record cannot be written with this codec, though it may be with another. */
    public boolean fellShort(Throwable error) {
        return ProducerErrors.isTooLarge(error)
                || (this != CONFIGURED
                        && (error instanceof UnsupportedCompressionTypeException
                                || error instanceof UnsupportedForMessageFormatException
                                || error instanceof UnsupportedVersionException));
    }

    /** Where the user or the vendor has turned compression off, the target or its readers may take none. */
    static List<Codec> allowedBy(Map<String, Object> producerSettings) {
        boolean off = "none"
                .equalsIgnoreCase(String.valueOf(producerSettings.get(ProducerConfig.COMPRESSION_TYPE_CONFIG))
                        .strip());
        return off ? List.of(CONFIGURED) : List.of(values());
    }

    public @Nullable Codec nextIn(List<Codec> allowed) {
        return ordinal() + 1 < allowed.size() ? allowed.get(ordinal() + 1) : null;
    }
}
