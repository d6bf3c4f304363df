package dev.twinkafka.internal.schema.wire;

import dev.twinkafka.schema.RegistryUnavailableException;
import dev.twinkafka.schema.SchemaDefinition;
import dev.twinkafka.schema.SchemaException;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.Collection;
import java.util.function.BiPredicate;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.databind.json.JsonMapper;

/** Tells whether what follows an id parses under that id's schema. It needs no schema library, and builds nothing. */
public final class BodyCheck {

    // Protobuf's wire types.
    private static final int VARINT = 0;

    private static final int FIXED64 = 1;

    private static final int DELIMITED = 2;

    private static final int GROUP_START = 3;

    private static final int GROUP_END = 4;

    private static final int FIXED32 = 5;

    private final BiPredicate<Frame, ByteBuffer> parses;

    /** @param references the texts that an Avro schema refers to */
    public BodyCheck(SchemaDefinition schema, Collection<String> references) {
        try {
            this.parses = switch (schema.type()) {
                case AVRO -> {
                    AvroOutline outline = new AvroOutline(schema.text(), references);
                    yield (frame, body) -> {
                        outline.skip(body);
                        return !body.hasRemaining();
                    };
                }
                case JSON -> {
                    String type = JsonMapper.shared()
                            .readTree(schema.text())
                            .path("type")
                            .stringValueOpt()
                            .orElse("");
                    yield (frame, body) -> isJson(type, body);
                }
                case PROTOBUF -> {
                    ProtobufOutline outline = ProtobufOutline.parse(schema.text());
                    yield (frame, body) ->
                            outline.fullName(frame.messageIndexes(body)).isPresent() && isProtobuf(body);
                }
            };
        } catch (JacksonException ex) {
            throw new RegistryUnavailableException(
                    "The source's " + schema.type() + " schema cannot be parsed: " + ex.getOriginalMessage(), null);
        }
    }

    /** @param frame one with its id in front */
    public boolean passes(Frame frame) {
        try {
            return parses.test(frame, frame.afterPrefix());
        } catch (BufferUnderflowException | IllegalArgumentException | JacksonException | SchemaException malformed) {
            return false;
        }
    }

    private static boolean isJson(String type, ByteBuffer body) {
        try (JsonParser parser = JsonMapper.shared().createParser(body.array(), body.position(), body.remaining())) {
            JsonToken first = parser.nextToken();
            boolean ofType = switch (type) {
                case "object" -> first == JsonToken.START_OBJECT;
                case "array" -> first == JsonToken.START_ARRAY;
                case "string" -> first == JsonToken.VALUE_STRING;
                default -> first != null;
            };
            return ofType && parser.skipChildren().nextToken() == null;
        }
    }

    /** A message may hold fields that its schema lacks, so any well-formed ones will do. */
    private static boolean isProtobuf(ByteBuffer body) {
        int openGroups = 0;
        while (body.hasRemaining() && openGroups >= 0) {
            int tag = Varints.unsigned(body);
            if (tag >>> 3 == 0) {
                return false;
            }
            switch (tag & 7) {
                case VARINT -> Varints.unsignedLong(body);
                case FIXED64 -> Varints.skip(body, Long.BYTES);
                case DELIMITED -> Varints.skip(body, Varints.unsignedLong(body));
                case GROUP_START -> openGroups++;
                case GROUP_END -> openGroups--;
                case FIXED32 -> Varints.skip(body, Integer.BYTES);
                default -> throw new IllegalArgumentException();
            }
        }
        return openGroups == 0;
    }
}
