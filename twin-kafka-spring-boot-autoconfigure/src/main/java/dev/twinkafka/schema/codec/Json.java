package dev.twinkafka.schema.codec;

import dev.twinkafka.schema.SchemaException;
import tools.jackson.core.JacksonException;
import tools.jackson.core.exc.StreamConstraintsException;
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
        try {
            JsonNode node = MAPPER.readTree(json);
            if (node.isMissingNode()) {
                throw new SchemaException("The value is empty, where JSON is expected.", null);
            }
            return node;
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
