package dev.twinkafka.schema.codec;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.networknt.schema.AbsoluteIri;
import com.networknt.schema.Error;
import com.networknt.schema.Schema;
import com.networknt.schema.SchemaLocation;
import com.networknt.schema.SchemaRegistry;
import com.networknt.schema.SpecificationVersion;
import com.networknt.schema.resource.InputStreamSource;
import com.networknt.schema.resource.SchemaLoader;
import dev.twinkafka.schema.DecodedValue;
import dev.twinkafka.schema.SchemaException;
import java.io.ByteArrayInputStream;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.springframework.core.NestedExceptionUtils;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** A JSON Schema. The body is the JSON itself, and is validated in both directions. */
final class JsonSchemaFormat implements Format {

    /** Gives a relative {@code $ref} something to resolve against in a schema with no {@code $id}. */
    private static final String BASE = "registry://schemas/";

    private static final int ERRORS_SHOWN = 3;

    private final Schema schema;

    private final JsonValues json;

    JsonSchemaFormat(String text, Map<String, String> references, JsonValues json) {
        this.json = json;
        try {
            this.schema = SchemaRegistry.withDefaultDialect(
                            SpecificationVersion.DRAFT_7,
                            registry -> registry.schemaLoader(new ReferencesOnly(references)))
                    .getSchema(SchemaLocation.of(BASE), Json.MAPPER.readTree(text));
            schema.initializeValidators();
        } catch (RuntimeException ex) {
            throw unusable(ex);
        }
    }

    @Override
    public DecodedValue read(byte[] body) {
        return new Value(validated(body));
    }

    @Override
    public byte[] write(Object value) {
        return validated(json.document(value));
    }

    /**
     * Confluent's field rules walk Jackson 2's trees, and its serializer takes a tree in an envelope.
     * The schema in the envelope only names the record: the registered one is applied.
     */
    @Override
    public Object toSerde(byte[] body, ClassLoader loader) {
        ObjectNode envelope = Json.MAPPER.createObjectNode();
        envelope.putObject("schema")
                .put("title", schema.getSchemaNode().path("title").asString(""));
        envelope.set("payload", Json.parse(body));
        return Jackson2.readTree(Json.MAPPER.writeValueAsBytes(envelope), loader);
    }

    @Override
    public DecodedValue fromSerde(Object value) {
        return new Value(Jackson2.isTree(value) ? value.toString().getBytes(UTF_8) : json.json(value));
    }

    private byte[] validated(byte[] body) {
        JsonNode document = Json.parse(body);
        List<Error> errors;
        try {
            errors = schema.validate(document);
        } catch (StackOverflowError ex) {
            throw new SchemaException(
                    "The value, or a circle of $ref in the schema, nests too deeply to validate.", null);
        } catch (RuntimeException ex) {
            throw unusable(ex);
        }
        if (!errors.isEmpty()) {
            throw new SchemaException(
                    errors.stream()
                            .limit(ERRORS_SHOWN)
                            .map(error ->
                                    "$" + error.getInstanceLocation().toString().replace('/', '.') + ": "
                                            + error.getMessage())
                            .collect(Collectors.joining("; ", "The value does not fit the schema at ", ".")),
                    null);
        }
        return body;
    }

    private static SchemaException unusable(RuntimeException ex) {
        return new SchemaException(
                "The JSON Schema cannot be used: "
                        + NestedExceptionUtils.getMostSpecificCause(ex).getMessage(),
                ex);
    }

    /** Serves the registry's references and the validator's own meta-schemas. It opens no URL and no file. */
    private static final class ReferencesOnly extends SchemaLoader {

        private static final Pattern META_SCHEMA = Pattern.compile("https?://json-schema\\.org/draft[\\w/-]*#?");

        private final Map<String, String> references;

        ReferencesOnly(Map<String, String> references) {
            super(List.of(), List.of());
            this.references = references;
        }

        @Override
        public InputStreamSource getSchemaResource(AbsoluteIri iri) {
            String location = iri.toString();
            Optional<String> text = references.entrySet().stream()
                    .filter(reference -> names(reference.getKey(), location))
                    .max(Comparator.comparingInt(reference -> reference.getKey().length()))
                    .map(Map.Entry::getValue);
            if (text.isPresent()) {
                return () -> new ByteArrayInputStream(text.get().getBytes(UTF_8));
            }
            if (META_SCHEMA.matcher(location).matches()) {
                return super.getSchemaResource(iri);
            }
            throw new SchemaException(
                    "$ref '" + location.replace(BASE, "")
                            + "' is not among its registered references, and nothing else is fetched.",
                    null);
        }

        /** A reference is named as its {@code $ref} is written, which by now has been made absolute. */
        private static boolean names(String reference, String location) {
            String name = reference.replaceFirst("#.*", "").replaceFirst("^(\\.{0,2}/)+", "");
            return location.equals(name) || location.endsWith("/" + name) || location.endsWith(":" + name);
        }
    }

    private record Value(byte[] json) implements DecodedValue {

        @Override
        public @Nullable Object asAvro(Class<?> type) {
            if (Library.AVRO.isPresent() && AvroValue.isAvroType(type)) {
                throw new SchemaException(
                        "The value has a JSON Schema, so it cannot be read as the Avro type " + type.getName() + ".",
                        null);
            }
            return null;
        }
    }
}
