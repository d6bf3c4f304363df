package dev.twinkafka.internal.schema.codec;

import com.networknt.schema.Error;
import com.networknt.schema.path.NodePath;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/** Words a validator's errors with the schema's names alone. */
final class JsonSchemaErrors {

    private static final int SHOWN = 3;

    /** The validator's messages for these quote a key or a value of the record. */
    private static final Set<String> QUOTING =
            Set.of("additionalProperties", "unevaluatedProperties", "propertyNames", "discriminator", "false");

    private JsonSchemaErrors() {}

    static String describe(List<Error> errors) {
        return errors.stream()
                .limit(SHOWN)
                .map(error -> place(error) + ": " + reason(error))
                .collect(Collectors.joining("; ", "The value does not fit the schema at ", "."));
    }

    private static String place(Error error) {
        Set<Object> declared = new HashSet<>();
        NodePath evaluation = error.getEvaluationPath();
        for (int i = 1; i < evaluation.getNameCount(); i++) {
            if ("properties".equals(evaluation.getElement(i - 1))) {
                declared.add(evaluation.getElement(i));
            }
        }
        StringBuilder place = new StringBuilder("$");
        NodePath location = error.getInstanceLocation();
        for (int i = 0; i < location.getNameCount(); i++) {
            Object step = location.getElement(i);
            place.append('.').append(step instanceof Integer || declared.contains(step) ? step : Places.ANY_KEY);
        }
        return place.toString();
    }

    private static String reason(Error error) {
        String keyword = String.valueOf(error.getKeyword());
        if (!QUOTING.contains(keyword)) {
            return error.getMessage();
        }
        return (error.getProperty() == null ? "it" : "property '" + Places.undeclared(error.getProperty()) + "'")
                + " is not allowed by '" + keyword + "'";
    }
}
