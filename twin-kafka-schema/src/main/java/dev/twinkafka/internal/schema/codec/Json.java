package dev.twinkafka.internal.schema.codec;

import dev.twinkafka.schema.SchemaException;
import java.util.function.Supplier;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.core.exc.StreamConstraintsException;
import tools.jackson.core.exc.StreamReadException;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Strict JSON that keeps every digit of a number. */
final class Json {

    static final JsonMapper MAPPER = JsonMapper.builder()
            .enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS, DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
            .build();

    private Json() {}

    static JsonNode parse(byte[] json) {
        JsonNode node = reading(() -> MAPPER.readTree(json));
        if (node.isMissingNode()) {
            throw empty();
        }
        return node;
    }

    /** Checks that this is one JSON value, without building it. */
    static long countTokens(byte[] json) {
        return reading(() -> {
            try (JsonParser parser = MAPPER.createParser(json)) {
                long tokens = 0;
                do {
                    if (parser.nextToken() == null) {
                        throw empty();
                    }
                    tokens++;
                } while (!parser.streamReadContext().inRoot());
                if (parser.nextToken() != null) {
                    throw new StreamReadException(parser, "A second value follows");
                }
                return tokens;
            }
        });
    }

    private static SchemaException empty() {
        return new SchemaException("The value is empty, where JSON is expected.", null);
    }

    private static <T> T reading(Supplier<T> read) {
        try {
            return read.get();
        } catch (StreamConstraintsException ex) {
            throw new SchemaException("The value is JSON beyond the parser's limits: " + ex.getOriginalMessage(), null);
        } catch (JacksonException | NumberFormatException ex) {
            // Jackson's own message quotes the record.
            String place = ex instanceof JacksonException parse && parse.getLocation() != null
                    ? " (line %d, column %d)"
                            .formatted(
                                    parse.getLocation().getLineNr(),
                                    parse.getLocation().getColumnNr())
                    : "";
            throw new SchemaException("The value is not valid JSON" + place + ".", null);
        }
    }
}
