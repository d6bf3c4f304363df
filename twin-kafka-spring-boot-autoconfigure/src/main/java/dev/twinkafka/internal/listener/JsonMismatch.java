package dev.twinkafka.internal.listener;

import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.core.TokenStreamLocation;
import tools.jackson.core.exc.InputCoercionException;
import tools.jackson.core.exc.StreamConstraintsException;
import tools.jackson.core.exc.StreamReadException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.exc.InvalidDefinitionException;
import tools.jackson.databind.exc.MismatchedInputException;
import tools.jackson.databind.exc.PropertyBindingException;
import tools.jackson.databind.exc.ValueInstantiationException;

/** Says why JSON does not fit a type, by field and type alone. Jackson's own messages quote the value. */
final class JsonMismatch {

    /** A name that could be a Java field's. Anything else in a key's place may be data. */
    private static final Pattern FIELD_NAME = Pattern.compile("(?!.*\\d{3})[\\p{L}_$@][\\p{L}\\d_$-]{0,63}");

    private JsonMismatch() {}

    static String describe(JacksonException error) {
        String place = error.getPath().isEmpty() ? "the value" : "the field " + path(error);
        if (error instanceof StreamConstraintsException) {
            return place + " passes a limit of the JSON parser";
        }
        if (error instanceof InvalidDefinitionException definition) {
            return "Jackson cannot build "
                    + (definition.getType() == null
                            ? "the type"
                            : name(definition.getType().getRawClass())) + " for " + place
                    + "; check its constructors and annotations";
        }
        if (error instanceof PropertyBindingException) {
            return place + " is unknown";
        }
        if (error instanceof MismatchedInputException mismatch) {
            return place + " does not fit " + name(mismatch.getTargetType());
        }
        if (error instanceof InputCoercionException overflow) {
            return place + " does not fit " + name(overflow.getTargetType());
        }
        if (error instanceof StreamReadException) {
            TokenStreamLocation at = error.getLocation();
            return "its syntax is wrong"
                    + (at == null ? "" : " at line " + at.getLineNr() + ", column " + at.getColumnNr());
        }
        String by = error instanceof ValueInstantiationException refusal
                ? " by " + name(refusal.getType().getRawClass())
                : "";
        return place + " was refused" + by + " with "
                + name((error.getCause() == null ? error : error.getCause()).getClass());
    }

    private static String path(JacksonException error) {
        StringBuilder path = new StringBuilder();
        for (JacksonException.Reference step : error.getPath()) {
            String name = step.getPropertyName();
            if (name == null) {
                path.append('[').append(step.getIndex()).append(']');
            } else {
                path.append(path.isEmpty() ? "" : ".")
                        .append(
                                holdsDataAsKeys(step.from())
                                                || !FIELD_NAME.matcher(name).matches()
                                        ? "*"
                                        : name);
            }
        }
        return path.toString();
    }

    private static boolean holdsDataAsKeys(@Nullable Object owner) {
        Class<?> type = owner instanceof Class<?> given ? given : owner == null ? Map.class : owner.getClass();
        return Map.class.isAssignableFrom(type) || JsonNode.class.isAssignableFrom(type);
    }

    private static String name(@Nullable Class<?> type) {
        return type == null ? "its type" : type.getSimpleName();
    }
}
