package dev.twinkafka.schema.translate;

import dev.twinkafka.Internal;
import dev.twinkafka.schema.RegisteredSchema;
import dev.twinkafka.schema.RegistryUnavailableException;
import dev.twinkafka.schema.SchemaDefinition;
import dev.twinkafka.schema.SchemaException;
import dev.twinkafka.schema.SchemaReference;
import dev.twinkafka.schema.SchemaRegistryClient;
import dev.twinkafka.schema.wire.SchemaId;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Makes a schema and its references available in the target's registry. */
@Internal
public final class SchemaCarrier {

    private static final Logger LOG = LoggerFactory.getLogger(SchemaCarrier.class);

    private static final int MAX_REFERENCE_DEPTH = 64;

    private final SchemaRegistryClient source;

    private final SchemaRegistryClient target;

    private final boolean register;

    /** @param register false to only look schemas up */
    public SchemaCarrier(SchemaRegistryClient source, SchemaRegistryClient target, boolean register) {
        this.source = source;
        this.target = target;
        this.register = register;
    }

    RegisteredSchema read(SchemaId id, String sourceSubject) {
        return id.fetch(source, sourceSubject);
    }

    /** Returns the schema as the target holds it under the subject. */
    RegisteredSchema carry(RegisteredSchema schema, String subject, UnaryOperator<String> referenceSubjects) {
        return carry(schema, subject, referenceSubjects, 0);
    }

    private RegisteredSchema carry(
            RegisteredSchema schema, String subject, UnaryOperator<String> referenceSubjects, int depth) {
        if (schema.definition().hasEncryptionRules()) {
            throw new SchemaException(
                    "The schema for subject '" + subject
                            + "' has encryption rules. Their keys stay in the source's registry, "
                            + "so readers of the target could not decrypt the record. Use schema.enabled and schema.subject "
                            + "with Confluent's serializers to decrypt it and encrypt it again.",
                    null);
        }
        if (depth > MAX_REFERENCE_DEPTH) {
            throw new SchemaException("The references of subject '" + subject + "' go round in a circle.", null);
        }
        // Version numbers differ between registries, so each reference goes first to learn its own.
        List<SchemaReference> references = new ArrayList<>();
        for (SchemaReference reference : schema.definition().references()) {
            String referenceSubject = referenceSubjects.apply(reference.subject());
            Integer version = carry(
                            source.referenced(schema, reference), referenceSubject, referenceSubjects, depth + 1)
                    .version();
            if (version == null) {
                throw notYetVisible(referenceSubject);
            }
            references.add(new SchemaReference(reference.name(), referenceSubject, version));
        }
        SchemaDefinition definition = schema.definition().withReferences(references);
        RegisteredSchema carried =
                target.lookUp(subject, definition).orElseGet(() -> register(subject, definition, schema));
        // A registry may add the rules of the subject's last version, or its own defaults.
        if (carried.definition().hasEncryptionRules()) {
            throw new SchemaException(
                    "Subject '" + subject + "' in " + target
                            + " has encryption rules, and a translated record would arrive in the clear. "
                            + "Use schema.enabled and schema.subject with Confluent's serializers to encrypt it.",
                    null);
        }
        return carried;
    }

    private RegisteredSchema register(String subject, SchemaDefinition definition, RegisteredSchema original) {
        String name = "the source's " + definition.type() + " schema "
                + (original.id() != null ? original.id() : original.guid());
        if (!register) {
            throw new RegistryUnavailableException(
                    "Subject '" + subject + "' in " + target + " lacks " + name
                            + ", and schema.register is false. Register it there, and the route goes on.",
                    null);
        }
        int id = target.register(subject, definition);
        LOG.info("Registered {} in {} under subject '{}', as id {}", name, target, subject, id);
        // Only a look-up is sure to give the version and the GUID. A registry that rewrote the schema may miss it.
        return target.lookUp(subject, definition)
                .orElseGet(() -> new RegisteredSchema(definition, id, null, subject, null));
    }

    private RegistryUnavailableException notYetVisible(String subject) {
        return new RegistryUnavailableException(
                "The version just registered under subject '" + subject + "' does not show in " + target + " yet.",
                null);
    }
}
