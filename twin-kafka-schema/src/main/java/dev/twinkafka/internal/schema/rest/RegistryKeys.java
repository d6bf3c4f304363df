package dev.twinkafka.internal.schema.rest;

import dev.twinkafka.internal.config.InvalidSettingException;
import java.time.Duration;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.apache.kafka.common.config.types.Password;
import org.springframework.boot.convert.DurationStyle;
import org.springframework.util.unit.DataSize;

/** The settings of one identity at one registry, in Confluent's names without {@code schema.registry.} in front. */
public final class RegistryKeys {

    private final String prefix;

    private final Map<String, String> values;

    private final Map<String, ?> kafka;

    /**
     * @param prefix what comes before a name in messages, such as {@code secondary.schema.registry.}
     * @param kafka the settings of the Kafka client whose SASL login may be inherited
     */
    public RegistryKeys(String prefix, Map<String, String> values, Map<String, ?> kafka) {
        this.prefix = prefix;
        this.values = Map.copyOf(values);
        this.kafka = kafka;
    }

    /** A blank value counts as none. */
    public Optional<String> get(String name) {
        return Optional.ofNullable(values.get(name)).map(String::strip).filter(value -> !value.isEmpty());
    }

    public Map<String, String> all() {
        return values;
    }

    public String fullName(String name) {
        return prefix + name;
    }

    public Duration duration(String name, Duration fallback) {
        try {
            Duration duration = get(name).map(DurationStyle::detectAndParse).orElse(fallback);
            if (!duration.isNegative()) {
                return duration;
            }
        } catch (IllegalArgumentException ex) {
            throw invalid(name, "that is not a duration", "Use a number of milliseconds, or a form such as 30s or 5m.");
        }
        throw invalid(name, "a duration cannot be negative", "Use 0 or more.");
    }

    /** A size of at least one byte, written as a number or in a form such as {@code 16MB}. */
    public long bytes(String name, long fallback) {
        long bytes;
        try {
            bytes = get(name)
                    .map(text -> DataSize.parse(text.toUpperCase(Locale.ROOT)).toBytes())
                    .orElse(fallback);
        } catch (IllegalArgumentException | ArithmeticException ex) {
            bytes = 0;
        }
        if (bytes < 1) {
            throw invalid(name, "that is not a size", "Use a number of bytes from 1, or a form such as 16MB.");
        }
        return bytes;
    }

    int number(String name, int fallback) {
        String text = get(name).orElse(String.valueOf(fallback));
        if (!text.matches("\\d{1,9}")) {
            throw invalid(name, "that is not a whole number", "Use 0 or more.");
        }
        return Integer.parseInt(text);
    }

    String required(String name, String neededBy) {
        return get(name)
                .orElseThrow(() -> InvalidSettingException.of(fullName(name), null, neededBy + " needs it", "Set it."));
    }

    /** The values whose names start with the prefix, by the rest of their names. */
    Map<String, String> under(String group) {
        Map<String, String> found = new TreeMap<>();
        values.forEach((name, value) -> {
            if (name.startsWith(group)) {
                found.put(name.substring(group.length()), value);
            }
        });
        return found;
    }

    /** A SASL setting: the one beside the registry's keys, else the Kafka client's. */
    Optional<String> sasl(String name) {
        return get(name)
                .or(() -> Optional.ofNullable(kafka.get(name))
                        .map(value -> value instanceof Password secret ? secret.value() : value.toString()));
    }

    /** For values that are not secrets. */
    InvalidSettingException invalid(String name, String reason, String fix) {
        return InvalidSettingException.of(fullName(name), values.get(name), reason, fix);
    }

    InvalidSettingException invalidSecret(String name, String reason, String fix) {
        return new InvalidSettingException(fullName(name) + " " + reason + ".", fix);
    }
}
