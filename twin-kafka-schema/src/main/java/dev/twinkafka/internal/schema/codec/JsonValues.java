package dev.twinkafka.internal.schema.codec;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.twinkafka.internal.schema.DecodedValue;
import dev.twinkafka.schema.SchemaException;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.springframework.core.NestedExceptionUtils;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.exc.InvalidDefinitionException;
import tools.jackson.databind.json.JsonMapper;

/**
 * Turns what an application hands over into plain JSON.
 *
 * @param mapper the application's, so that its naming and modules apply
 */
public record JsonValues(Supplier<JsonMapper> mapper) {

    /** A {@code byte[]} is taken to be JSON already. */
    public byte[] json(Object value) {
        Object plain = normalize(value);
        if (plain instanceof byte[] json) {
            return json;
        }
        if (plain instanceof DecodedValue decoded) {
            return decoded.json();
        }
        try {
            return mapper.get().writeValueAsBytes(plain);
        } catch (JacksonException ex) {
            // Only a fault in the class's definition is described: other messages can quote the value.
            String place = ex.getPath().stream()
                    .map(step -> step.getPropertyName() == null
                            ? "[" + step.getIndex() + "]"
                            : "." + (step.from() instanceof Map ? Places.ANY_KEY : step.getPropertyName()))
                    .collect(Collectors.joining());
            throw new SchemaException(
                    "A " + value.getClass().getName() + " cannot be written as JSON at $" + place + ": "
                            + (ex instanceof InvalidDefinitionException
                                    ? ex.getOriginalMessage()
                                    : NestedExceptionUtils.getMostSpecificCause(ex)
                                            .getClass()
                                            .getName()),
                    null);
        }
    }

    /** As {@link #json}, except that a string which opens an object or array is taken to be JSON too. */
    byte[] document(Object value) {
        if (value instanceof CharSequence chars) {
            String text = chars.toString().strip();
            return text.startsWith("{") || text.startsWith("[") ? text.getBytes(UTF_8) : json(chars.toString());
        }
        return json(value);
    }

    /** Replaces an Avro record with a {@link DecodedValue}. */
    static Object normalize(Object value) {
        return Library.AVRO.isPresent() ? AvroValue.wrapIfAvro(value) : value;
    }
}
