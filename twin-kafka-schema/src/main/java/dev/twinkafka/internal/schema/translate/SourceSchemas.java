package dev.twinkafka.internal.schema.translate;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.twinkafka.internal.schema.rest.RequestDeniedException;
import dev.twinkafka.internal.schema.rest.RestRegistryClient;
import dev.twinkafka.internal.schema.wire.BodyCheck;
import dev.twinkafka.internal.schema.wire.References;
import dev.twinkafka.internal.schema.wire.Subjects;
import dev.twinkafka.schema.RegisteredSchema;
import dev.twinkafka.schema.SchemaException;
import dev.twinkafka.schema.SchemaType;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What the source's registry knows of a schema: its subject, its references and the versions before it. */
record SourceSchemas(RestRegistryClient registry) {

    private static final Logger LOG = LoggerFactory.getLogger(SourceSchemas.class);

    long cacheBytes() {
        return registry.settings().cacheBytes();
    }

    /** Whether the subject is known to hold this id. A registry that names a subject prefers the one it was asked with. */
    boolean belongsTo(RegisteredSchema schema, String subject) {
        if (!subjectOf(schema).isEmpty()) {
            return subjectOf(schema).equals(subject);
        }
        try {
            return under(subject, schema)
                    .filter(found -> Objects.equals(found.id(), schema.id()))
                    .isPresent();
        } catch (RequestDeniedException | SchemaException unknown) {
            return false;
        }
    }

    /** The texts that a {@link BodyCheck} of the schema needs. */
    Map<String, String> referencedTexts(RegisteredSchema schema) {
        return schema.definition().type() == SchemaType.AVRO
                ? References.textsOf(schema, registry, cacheBytes())
                : Map.of();
    }

    /** The schema's place in the first of these subjects that holds it. */
    History history(RegisteredSchema schema, List<String> subjects) {
        try {
            return placed(schema, subjects)
                    .map(found -> history(requireNonNull(found.subject()), requireNonNull(found.version())))
                    .orElseGet(() -> new History("", List.of(), true));
        } catch (RequestDeniedException | SchemaException ex) {
            LOG.warn("{} A schema is carried without the versions before it", ex.getMessage());
            return new History("", List.of(), false);
        }
    }

    /** The schema as a version of the first of these subjects that holds it. */
    Optional<RegisteredSchema> placed(RegisteredSchema schema, List<String> subjects) {
        return subjects.stream()
                .flatMap(subject -> under(subject, schema).stream())
                .filter(found -> found.subject() != null && found.version() != null)
                .findFirst();
    }

    private History history(String subject, int own) {
        List<Integer> versions = registry.versions(subject, false);
        // A version is often deleted because the next would not go with it, so only a deleted one brings others.
        if (!versions.contains(own)) {
            versions = Stream.concat(registry.versions(subject, true).stream(), Stream.of(own))
                    .distinct()
                    .toList();
        }
        return new History(
                subject, versions.stream().filter(number -> number < own).toList(), own == 1 && versions.size() == 1);
    }

    private Optional<RegisteredSchema> under(String subject, RegisteredSchema schema) {
        if (schema.version() != null && subjectOf(schema).equals(Subjects.withoutContext(subject))) {
            return Optional.of(schema);
        }
        String context = Subjects.contextOf(requireNonNullElse(schema.subject(), ""));
        return registry.lookUpEvenIfDeleted(Subjects.inContext(context, subject), schema.definition());
    }

    private static String subjectOf(RegisteredSchema schema) {
        return Subjects.withoutContext(requireNonNullElse(schema.subject(), ""));
    }

    /**
     * @param earlier the numbers of the versions to carry first, lowest first
     * @param alone whether the schema is known to have no other version, earlier or later
     */
    record History(String subject, List<Integer> earlier, boolean alone) {}
}
