package dev.twinkafka.internal.schema.translate;

import static java.util.Objects.requireNonNullElse;

import dev.twinkafka.internal.schema.rest.RestRegistryClient;
import dev.twinkafka.internal.schema.translate.SourceSchemas.History;
import dev.twinkafka.schema.RegisteredSchema;
import dev.twinkafka.schema.RegistryUnavailableException;
import dev.twinkafka.schema.SchemaDefinition;
import dev.twinkafka.schema.SchemaException;
import dev.twinkafka.schema.SchemaReference;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Makes a schema available in the target's registry: first its references, then its earlier versions, then itself. */
public final class SchemaCarrier {

    private static final Logger LOG = LoggerFactory.getLogger(SchemaCarrier.class);

    private static final int MAX_REFERENCE_DEPTH = 64;

    private final SourceSchemas source;

    private final TargetSchemas target;

    private final CompatibilityLevels levels;

    private final boolean register;

    /** @param register false to only look schemas up */
    public SchemaCarrier(RestRegistryClient source, RestRegistryClient target, boolean register) {
        this.source = new SourceSchemas(source);
        this.target = new TargetSchemas(target);
        this.levels = new CompatibilityLevels(source, target);
        this.register = register;
    }

    SourceSchemas source() {
        return source;
    }

    /** Returns the schema as the target holds it. Only a refusal of this very schema is a {@link SchemaException}. */
    RegisteredSchema carry(RegisteredSchema schema, Placement placement, UnaryOperator<String> referenceSubjects) {
        try {
            return carry(schema, placement, new Traversal(referenceSubjects, new HashMap<>(), 0));
        } catch (RefusedException refusal) {
            String message = String.valueOf(refusal.getMessage());
            throw refusal.ofTheSchemaAlone
                    ? new SchemaException(message, null)
                    : new RegistryUnavailableException(message, null);
        } catch (SchemaException ex) {
            throw new RegistryUnavailableException(
                    ex.getMessage() + " Subject '" + placement.subject() + "' needs it.", null);
        }
    }

    private RegisteredSchema carry(RegisteredSchema schema, Placement placement, Traversal traversal) {
        RuntimeException levelLeft = null;
        try {
            if (register) {
                source.placed(schema, placement.levelSubjects())
                        .map(RegisteredSchema::subject)
                        .ifPresent(subject -> carryLevel(subject, placement, traversal));
            }
        } catch (RegistryUnavailableException | SchemaException | RefusedException ex) {
            levelLeft = ex;
        }
        RegisteredSchema carried = place(schema, placement, traversal);
        // Records do not need the level, and status asks both registries for itself.
        if (levelLeft != null) {
            LOG.warn(
                    "The compatibility level of subject '{}' is not carried. {} Run status to see whether it is needed",
                    placement.subject(),
                    levelLeft.getMessage());
        }
        return carried;
    }

    /** The source's versions may be older than a strict level, and not meet it. So they all go before it does. */
    private void carryLevel(String sourceSubject, Placement placement, Traversal traversal) {
        levels.toCarry(sourceSubject, placement.subject()).ifPresent(level -> {
            if (!level.equals("NONE")
                    && CompatibilityLevels.covers(level, levels.target().level(placement.subject()))) {
                RegisteredSchema latest = source.registry().latest(sourceSubject);
                if (placement.takes().test(latest.definition())) {
                    place(latest, placement, traversal);
                }
            }
            levels.target().setLevel(placement.subject(), level);
            LOG.info(
                    "Gave subject '{}' in {} the source's compatibility level, {}", placement.subject(), target, level);
        });
    }

    private RegisteredSchema place(RegisteredSchema schema, Placement placement, Traversal traversal) {
        String subject = placement.subject();
        SchemaDefinition definition = portable(schema, subject, traversal);
        RegisteredSchema carried =
                find(subject, definition).orElseGet(() -> add(schema, definition, placement, traversal));
        // A registry may add the rules of the subject's last version, or its own defaults.
        if (carried.definition().hasEncryptionRules()) {
            throw new RefusedException(
                    "Subject '" + subject + "' in " + target
                            + " has encryption rules, and a translated record would arrive in the clear. "
                            + "Use schema.enabled and schema.subject with Confluent's serializers to encrypt it.",
                    false);
        }
        return carried;
    }

    private SchemaDefinition portable(RegisteredSchema schema, String subject, Traversal traversal) {
        if (schema.definition().hasEncryptionRules()) {
            throw new RefusedException(
                    "The schema for subject '" + subject
                            + "' has encryption rules. Their keys stay in the source's registry, "
                            + "so readers of the target could not decrypt the record. Use schema.enabled and schema.subject "
                            + "with Confluent's serializers to decrypt it and encrypt it again.",
                    false);
        }
        if (traversal.depth() > MAX_REFERENCE_DEPTH) {
            throw new RegistryUnavailableException(
                    "The references of subject '" + subject + "' go round in a circle.", null);
        }
        // Version numbers differ between registries, so each reference goes first to learn its own.
        List<SchemaReference> references = new ArrayList<>();
        for (SchemaReference reference : schema.definition().references()) {
            references.add(carryReference(schema, reference, traversal.deeper()));
        }
        return PortableSchemas.of(schema.definition(), references);
    }

    private SchemaReference carryReference(RegisteredSchema owner, SchemaReference reference, Traversal traversal) {
        String subject = traversal.referenceSubjects().apply(reference.subject());
        RegisteredSchema referenced = source.registry().referenced(owner, reference);
        String sourceSubject = requireNonNullElse(referenced.subject(), reference.subject());
        SchemaReference inSource = new SchemaReference("", sourceSubject, reference.version());
        Integer version = traversal.targetVersions().get(inSource);
        if (version == null) {
            version = carry(
                            referenced,
                            new Placement(subject, List.of(sourceSubject), List.of(sourceSubject), earlier -> true),
                            traversal)
                    .version();
            if (version == null) {
                throw target.notYetVisible(subject);
            }
            traversal.targetVersions().put(inSource, version);
        }
        return new SchemaReference(reference.name(), subject, version);
    }

    private RegisteredSchema add(
            RegisteredSchema schema, SchemaDefinition definition, Placement placement, Traversal traversal) {
        String subject = placement.subject();
        if (!register) {
            throw new RegistryUnavailableException(
                    "Subject '" + subject + "' in " + target + " lacks " + name(schema)
                            + ", and schema.register is false. Register it there, and the route goes on.",
                    null);
        }
        History history = source.history(schema, placement.sourceSubjects());
        for (int number : missingVersions(history, placement, traversal)) {
            RegisteredSchema earlier = source.registry().version(history.subject(), number);
            try {
                target.register(subject, portable(earlier, subject, traversal), name(earlier));
            } catch (SchemaException | RefusedException ex) {
                warnOfGap(history, number, ex);
            }
        }
        try {
            return target.register(subject, definition, name(schema));
        } catch (SchemaException ex) {
            // The source took these schemas together, so the two registries differ, and no record is at fault.
            boolean alone = traversal.depth() == 0
                    && history.alone()
                    && definition.references().isEmpty();
            throw new RefusedException(
                    ex.getMessage()
                            + (alone
                                    ? ""
                                    : " Give subject '" + subject + "' the source's compatibility level, or register "
                                            + name(schema) + " there, and the route goes on."),
                    alone);
        }
    }

    /** Those after the newest that the target has: an older one would now arrive out of order. */
    private Deque<Integer> missingVersions(History history, Placement placement, Traversal traversal) {
        Deque<Integer> missing = new ArrayDeque<>();
        for (int i = history.earlier().size() - 1; i >= 0; i--) {
            int number = history.earlier().get(i);
            RegisteredSchema earlier = source.registry().version(history.subject(), number);
            try {
                if (placement.takes().test(earlier.definition())) {
                    if (find(placement.subject(), portable(earlier, placement.subject(), traversal))
                            .isPresent()) {
                        break;
                    }
                    missing.addFirst(number);
                }
            } catch (RefusedException ex) {
                warnOfGap(history, number, ex);
            }
        }
        return missing;
    }

    /** A registry may refuse even to look for a schema. It then refuses to register it too, which is judged there. */
    private Optional<RegisteredSchema> find(String subject, SchemaDefinition definition) {
        try {
            return target.find(subject, definition);
        } catch (SchemaException refused) {
            return Optional.empty();
        }
    }

    private static void warnOfGap(History history, int number, RuntimeException why) {
        LOG.warn(
                "Version {} of the source's subject '{}' is not carried. {}",
                number,
                history.subject(),
                why.getMessage());
    }

    private static String name(RegisteredSchema schema) {
        return "the source's " + schema.definition().type() + " schema "
                + (schema.id() != null ? schema.id() : schema.guid());
    }

    /**
     * @param subject the target's
     * @param sourceSubjects where the source may keep the schema's earlier versions
     * @param levelSubjects those of them whose compatibility level fits the target's subject
     * @param takes which of those versions belong under the target's subject
     */
    record Placement(
            String subject,
            List<String> sourceSubjects,
            List<String> levelSubjects,
            Predicate<SchemaDefinition> takes) {}

    /**
     * One walk down a schema's references.
     *
     * @param targetVersions without it, references that share references take exponential time
     */
    private record Traversal(
            UnaryOperator<String> referenceSubjects, Map<SchemaReference, Integer> targetVersions, int depth) {

        Traversal deeper() {
            return new Traversal(referenceSubjects, targetVersions, depth + 1);
        }
    }

    /** A schema cannot go to the target, though both registries answer. */
    private static final class RefusedException extends RuntimeException {

        private static final long serialVersionUID = 1L;

        private final boolean ofTheSchemaAlone;

        RefusedException(String message, boolean ofTheSchemaAlone) {
            super(message, null, false, false);
            this.ofTheSchemaAlone = ofTheSchemaAlone;
        }
    }
}
