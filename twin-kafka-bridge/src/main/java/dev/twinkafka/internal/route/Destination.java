package dev.twinkafka.internal.route;

import dev.twinkafka.internal.support.Printable;
import org.jspecify.annotations.Nullable;

/**
 * The second half of a route: how a record is changed, and where it is written.
 *
 * @param topicFromContent whether the topic's name depends on what a record holds
 * @param subject the schema that values are encoded with, if any
 */
public record Destination(
        @Nullable RecordHandler handler,
        Template topic,
        boolean topicFromContent,
        @Nullable Template key,
        Partitioning partitioning,
        @Nullable Boolean createTopics,
        @Nullable String subject,
        String version)
        implements Action {

    @Override
    public boolean mayBlock() {
        return handler != null || subject != null;
    }

    /** @throws RecordFault if the template gives no legal name */
    public String topicFor(Bindings bindings) {
        String name = topic.render(bindings).replace('/', '.');
        if (!TopicNames.isLegal(name)) {
            String which = topicFromContent ? "that '" + topic + "' makes of the record" : Printable.quoted(name);
            throw RecordFault.permanent("The target topic " + which + " is illegal: " + TopicNames.RULE);
        }
        return name;
    }

    public boolean handlerChoosesTopic() {
        return handler != null && handler.choosesTopic();
    }

    /** Whether a missing target may be created. Unless the user says so, records do not get to create topics. */
    public boolean mayCreate(boolean nameFromHandler) {
        return createTopics != null ? createTopics : !topicFromContent && !nameFromHandler;
    }

    boolean fixedBySourceTopic() {
        return !topicFromContent && !handlerChoosesTopic();
    }
}
