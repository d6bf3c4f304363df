package dev.twinkafka.schema.translate;

import dev.twinkafka.Internal;
import dev.twinkafka.cluster.InvalidSettingException;
import dev.twinkafka.schema.SchemaDefinition;
import dev.twinkafka.schema.SchemaException;
import dev.twinkafka.schema.wire.Part;
import dev.twinkafka.schema.wire.RecordNames;
import dev.twinkafka.schema.wire.Subjects;
import java.util.List;
import java.util.Locale;

/** How subjects are named: the three ways that Confluent's serializers have. */
@Internal
public enum SubjectStrategy {
    TOPIC,
    RECORD,
    TOPIC_RECORD;

    public static SubjectStrategy named(String name) {
        return switch (name.strip().toLowerCase(Locale.ROOT).replace('_', '-')) {
            case "topic" -> TOPIC;
            case "record" -> RECORD;
            case "topic-record" -> TOPIC_RECORD;
            default ->
                throw InvalidSettingException.of(
                        "schema.subject-strategy",
                        name,
                        "there is no such strategy",
                        "Use topic, record or topic-record.");
        };
    }

    String subject(String topic, Part part, SchemaDefinition schema, List<Integer> messageIndexes) {
        if (this == TOPIC) {
            return part.subjectOf(topic);
        }
        String name = RecordNames.of(schema, messageIndexes)
                .orElseThrow(() -> new SchemaException(
                        "The " + part + "'s subject is named after its record, but "
                                + switch (schema.type()) {
                                    case AVRO -> "its Avro schema is not a named type.";
                                    case JSON -> "its JSON Schema has no title.";
                                    case PROTOBUF -> "its message indexes name no message of its Protobuf schema.";
                                },
                        null));
        return this == RECORD ? name : topic + "-" + name;
    }

    /** A referenced schema keeps its subject, unless that is one of the source topic's own. */
    String referenceSubject(String sourceSubject, String sourceTopic, String targetTopic) {
        String subject = Subjects.withoutContext(sourceSubject);
        boolean own = subject.equals(Part.KEY.subjectOf(sourceTopic))
                || subject.equals(Part.VALUE.subjectOf(sourceTopic))
                || (this == TOPIC_RECORD && subject.startsWith(sourceTopic + "-"));
        return own ? targetTopic + subject.substring(sourceTopic.length()) : subject;
    }
}
