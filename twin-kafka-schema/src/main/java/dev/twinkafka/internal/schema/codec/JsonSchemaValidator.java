package dev.twinkafka.internal.schema.codec;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.networknt.schema.AbsoluteIri;
import com.networknt.schema.Error;
import com.networknt.schema.ExecutionContext;
import com.networknt.schema.Schema;
import com.networknt.schema.SchemaLocation;
import com.networknt.schema.SchemaRegistry;
import com.networknt.schema.SpecificationVersion;
import com.networknt.schema.ValidationLimitExceededException;
import com.networknt.schema.resource.InputStreamSource;
import com.networknt.schema.resource.SchemaLoader;
import dev.twinkafka.schema.RegistryUnavailableException;
import dev.twinkafka.schema.SchemaException;
import java.io.ByteArrayInputStream;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.springframework.core.NestedExceptionUtils;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.exc.JsonNodeException;

/** Holds JSON to a JSON Schema. */
final class JsonSchemaValidator {

    /** Gives a relative {@code $ref} something to resolve against in a schema with no {@code $id}. */
    private static final String BASE = "registry://schemas/";

    /** In a larger document the validator stops at the first error, since it would hold one for every value. */
    private static final int FULLY_REPORTED_BYTES = 8 * 1024;

    /** A value no deeper than this cannot be what overflowed the stack. */
    private static final int SHALLOW = 32;

    private final Schema schema;

    private final ValueMemory memory;

    JsonSchemaValidator(String text, Map<String, String> references, ValueMemory memory) {
        this.memory = memory;
        try {
            this.schema = SchemaRegistry.withDefaultDialect(
                            SpecificationVersion.DRAFT_7,
                            registry -> registry.schemaLoader(new ReferencesOnly(references)))
                    .getSchema(SchemaLocation.of(BASE), Json.MAPPER.readTree(text));
            schema.initializeValidators();
        } catch (RuntimeException ex) {
            throw new RegistryUnavailableException(
                    "The JSON Schema cannot be used: "
                            + NestedExceptionUtils.getMostSpecificCause(ex).getMessage(),
                    ex);
        }
    }

    void validate(byte[] body) {
        List<Error> errors =
                memory.withTreeOf(body, () -> errors(Json.parse(body), body.length > FULLY_REPORTED_BYTES));
        if (!errors.isEmpty()) {
            throw new SchemaException(JsonSchemaErrors.describe(errors), null);
        }
    }

    private List<Error> errors(JsonNode document, boolean firstOnly) {
        try {
            return schema.validate(
                    document,
                    (ExecutionContext context) -> context.executionConfig(config -> config.failFast(firstOnly)));
        } catch (StackOverflowError | ValidationLimitExceededException ex) {
            throw isDeeperThan(SHALLOW, document) || isFromAPattern(ex)
                    ? new SchemaException("The value nests too deeply, or has too long a string, to validate.", null)
                    : new RegistryUnavailableException(
                            "The JSON Schema cannot be used: its $refs go round in a circle.", null);
        } catch (ArithmeticException | NumberFormatException | JsonNodeException ex) {
            throw new SchemaException("The value has a number that is too large to validate.", null);
        } catch (RuntimeException ex) {
            // The schema was loaded before it met a value, so this message could be about the value.
            throw NestedExceptionUtils.getMostSpecificCause(ex) instanceof RegistryUnavailableException absent
                    ? absent
                    : new RegistryUnavailableException(
                            "The JSON Schema validator failed with "
                                    + ex.getClass().getName() + ".",
                            null);
        }
    }

    /** Java's patterns can take a stack frame for each character. */
    private static boolean isFromAPattern(Throwable overflow) {
        return Stream.of(overflow.getStackTrace())
                        .filter(frame -> frame.getClassName().startsWith("java.util.regex."))
                        .count()
                > SHALLOW;
    }

    private static boolean isDeeperThan(int levels, JsonNode node) {
        return levels < 0 || node.valueStream().anyMatch(child -> isDeeperThan(levels - 1, child));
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
            throw new RegistryUnavailableException(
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
}
