package dev.twinkafka.internal.schema.wire;

import dev.twinkafka.schema.SchemaDefinition;
import dev.twinkafka.schema.SchemaType;
import java.util.List;
import java.util.Optional;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** The record name that two of the subject strategies use. It needs no schema library. */
public final class RecordNames {

    private RecordNames() {}

    /** @param messageIndexes which message of a Protobuf file is meant */
    public static Optional<String> of(SchemaDefinition schema, List<Integer> messageIndexes) {
        if (schema.type() == SchemaType.PROTOBUF) {
            return ProtobufOutline.parse(schema.text()).fullName(messageIndexes);
        }
        JsonNode root;
        try {
            root = JsonMapper.shared().readTree(schema.text());
        } catch (JacksonException notJson) {
            return Optional.empty();
        }
        if (schema.type() == SchemaType.JSON) {
            return root.path("title").stringValueOpt();
        }
        String namespace = root.path("namespace").stringValueOpt().orElse("");
        return root.path("name").stringValueOpt().map(name -> fullName(name, namespace));
    }

    /** An Avro name that has a dot brings its own namespace. */
    static String fullName(String name, String namespace) {
        return name.contains(".") || namespace.isEmpty() ? name : namespace + "." + name;
    }
}
