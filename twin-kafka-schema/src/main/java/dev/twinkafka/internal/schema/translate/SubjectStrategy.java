package dev.twinkafka.internal.schema.translate;

import dev.twinkafka.internal.schema.wire.Part;
import dev.twinkafka.internal.schema.wire.RecordNames;
import dev.twinkafka.internal.schema.wire.Subjects;
import dev.twinkafka.schema.RegistryUnavailableException;
import dev.twinkafka.schema.SchemaDefinition;
import dev.twinkafka.schema.SchemaException;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;

/** How subjects are named: the three ways that Confluent's serializers have. */
public enum SubjectStrategy {
    TOPIC,
    RECORD,
    TOPIC_RECORD;

    /** @param name as a route's key has it, once that is checked */
    public static SubjectStrategy named(String name) {
        return valueOf(name.toUpperCase(Locale.ROOT).replace('-', '_'));
    }

    SchemaCarrier.Placement placement(
            String sourceTopic, String targetTopic, Part part, SchemaDefinition schema, List<Integer> messageIndexes) {
        Optional<String> name = RecordNames.of(schema, messageIndexes.isEmpty() ? List.of(0) : messageIndexes);
        // The source's producers may follow any strategy.
        List<String> sourceSubjects = Stream.concat(
                        Stream.of(part.subjectOf(sourceTopic)),
                        name.stream().flatMap(record -> Stream.of(sourceTopic + "-" + record, record)))
                .toList();
        if (this == TOPIC) {
            return new SchemaCarrier.Placement(
                    part.subjectOf(targetTopic), sourceSubjects, sourceSubjects.subList(0, 1), earlier -> true);
        }
        String record = name.orElseThrow(() -> unnamed(part, schema));
        return new SchemaCarrier.Placement(
                this == RECORD ? record : targetTopic + "-" + record,
                sourceSubjects,
                sourceSubjects,
                earlier -> RecordNames.of(earlier, messageIndexes).equals(name));
    }

    /** A referenced schema keeps its subject, unless that is one of the source topic's own. */
    String referenceSubject(String sourceSubject, String sourceTopic, String targetTopic) {
        String subject = Subjects.withoutContext(sourceSubject);
        boolean own = subject.equals(Part.KEY.subjectOf(sourceTopic))
                || subject.equals(Part.VALUE.subjectOf(sourceTopic))
                || (this == TOPIC_RECORD && subject.startsWith(sourceTopic + "-"));
        return own ? targetTopic + subject.substring(sourceTopic.length()) : subject;
    }

    /** Only the indexes come from the record. A schema with no name is a fault of the route's settings. */
    private static RuntimeException unnamed(Part part, SchemaDefinition schema) {
        String start = "The " + part + "'s subject is named after its record, but ";
        String cure = " Use schema.subject-strategy: topic.";
        return switch (schema.type()) {
            case AVRO -> new RegistryUnavailableException(start + "its Avro schema is not a named type." + cure, null);
            case JSON -> new RegistryUnavailableException(start + "its JSON Schema has no title." + cure, null);
            case PROTOBUF ->
                new SchemaException(start + "its message indexes name no message of its Protobuf schema.", null);
        };
    }
}
