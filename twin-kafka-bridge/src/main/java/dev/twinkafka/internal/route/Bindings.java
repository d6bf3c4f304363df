package dev.twinkafka.internal.route;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.header.Header;

/** What a template's variables stand for. */
public record Bindings(String topic, String sourceAlias, Map<String, String> captures, Iterable<Header> headers) {

    /** All that is known of a topic before any record is seen. */
    public static Bindings ofTopic(String topic, String sourceAlias, TopicSelection selection) {
        return new Bindings(topic, sourceAlias, selection.captures(topic), List.of());
    }

    /** Adds one record's headers, and the captures of the rule that it matched. */
    public Bindings with(Iterable<Header> recordHeaders, Map<String, String> ruleCaptures) {
        Map<String, String> all = captures;
        if (!ruleCaptures.isEmpty()) {
            all = new HashMap<>(captures);
            all.putAll(ruleCaptures);
        }
        return new Bindings(topic, sourceAlias, all, recordHeaders);
    }
}
