package dev.twinkafka.internal.listener;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.twinkafka.internal.route.ApplicationFault;
import dev.twinkafka.internal.route.JsonLimits;
import dev.twinkafka.internal.route.RecordFault;
import dev.twinkafka.internal.route.Text;
import dev.twinkafka.internal.schema.Schemas;
import java.util.Arrays;
import java.util.UUID;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.core.ResolvableType;
import org.springframework.kafka.support.KafkaNull;
import org.springframework.util.ClassUtils;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.JavaType;
import tools.jackson.databind.ObjectReader;
import tools.jackson.databind.json.JsonMapper;

/**
 * Between a record's bytes and a handler's types.
 *
 * @param json the application's mapper
 */
public record Conversions(JsonMapper json, Schemas schemas, JsonLimits limits) {

    /** Reads bytes as a type; the function throws a {@link RecordFault} where they do not fit it. */
    Function<byte[], @Nullable Object> reader(ResolvableType type) {
        Class<?> raw = type.toClass();
        if (raw == byte[].class) {
            // A copy, so that a handler cannot change what a retry or a dead letter gets.
            return byte[]::clone;
        }
        if (raw == String.class || raw == CharSequence.class) {
            return Conversions::text;
        }
        ObjectReader reader = json.readerFor(javaType(type)).with(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS);
        return bytes -> {
            limits.check(bytes);
            try {
                return reader.readValue(bytes);
            } catch (tools.jackson.databind.exc.InvalidDefinitionException e) {
                throw new ApplicationFault(JsonMismatch.describe(e), null);
            } catch (JacksonException e) {
                throw RecordFault.permanent(
                        "The record is not JSON for " + raw.getSimpleName() + ": " + JsonMismatch.describe(e));
            } catch (RuntimeException e) {
                // Jackson does not wrap what the outermost deserializer throws, and its text may quote the record.
                throw RecordFault.retryable(
                        "The deserializer of " + raw.getSimpleName() + " threw "
                                + e.getClass().getSimpleName(),
                        null);
            }
        };
    }

    /** Through Spring's view of the type, in which a generic bean's variables are resolved. */
    private JavaType javaType(ResolvableType type) {
        if (type.isArray()) {
            return json.getTypeFactory().constructArrayType(javaType(type.getComponentType()));
        }
        JavaType[] generics = Arrays.stream(type.getGenerics())
                .map(generic -> generic.toClass() == type.toClass() && generic.hasUnresolvableGenerics()
                        ? json.constructType(Object.class)
                        : javaType(generic))
                .toArray(JavaType[]::new);
        return generics.length == 0
                ? json.constructType(type.toClass())
                : json.getTypeFactory().constructParametricType(type.toClass(), generics);
    }

    static String text(byte[] bytes) {
        String text = Text.of(bytes);
        if (text == null) {
            throw RecordFault.permanent("The handler takes a String, and the record is not UTF-8 text");
        }
        return text;
    }

    /** A value: bytes and text go as they are, and anything else as JSON unless a schema will encode it. */
    @Nullable
    Object value(@Nullable Object result, boolean encodes) {
        if (result == null || result instanceof KafkaNull) {
            return null;
        }
        return encodes && !(result instanceof CharSequence) ? result : bytes(result);
    }

    /** A key or a header. */
    byte[] bytes(Object value) {
        if (value instanceof byte[] bytes) {
            return bytes;
        }
        return isText(value) ? value.toString().getBytes(UTF_8) : schemas.json(value);
    }

    /** Whether it is written as it prints, and not as JSON. */
    static boolean isText(Object value) {
        return value instanceof CharSequence || value instanceof UUID || value instanceof Enum<?>;
    }

    /** By name, since Avro is optional. */
    static boolean isAvro(Class<?> type) {
        String container = "org.apache.avro.generic.GenericContainer";
        return ClassUtils.isPresent(container, type.getClassLoader())
                && ClassUtils.resolveClassName(container, type.getClassLoader()).isAssignableFrom(type);
    }
}
