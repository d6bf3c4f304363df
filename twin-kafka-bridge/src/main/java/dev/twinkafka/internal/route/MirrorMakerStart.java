package dev.twinkafka.internal.route;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/**
 * The MirrorMaker 2 that a route takes over from. What is null is as MirrorMaker has it by default.
 *
 * @param topic that of its offsets, on the target
 * @param inConnect whether it runs in Kafka Connect, whose topics are searched for unless they are named
 * @param connector the one whose offsets count
 * @param alias the source's name in those offsets, which may be empty
 * @param group that of its workers, on the target; empty if they go on with other work
 * @param statusTopic where Kafka Connect says which connectors run, on the target
 * @param latest whether it began a partition at its end
 */
public record MirrorMakerStart(
        @Nullable String topic,
        boolean inConnect,
        @Nullable String connector,
        @Nullable String alias,
        @Nullable String group,
        @Nullable String statusTopic,
        boolean latest) {

    static final String NAME = "mirror-maker";

    /** @param text as {@link #toString} gives it */
    static MirrorMakerStart parse(String text) {
        List<String> parts = List.of(text.split("\\s*,\\s*", -1));
        String[] head = parts.get(0).split(":", 2);
        if (head.length > 1 && !TopicNames.isLegal(head[1])) {
            throw new IllegalArgumentException("what follows the colon is not the name of an offsets topic");
        }
        Map<String, String> options = new HashMap<>();
        for (String option : parts.subList(1, parts.size())) {
            String[] pair = option.split("=", 2);
            if (!option.matches("in=connect|connector=.+|alias=.*|group=.*|status=[\\w.-]+|reset=latest")
                    || options.put(pair[0], pair[1]) != null) {
                throw new IllegalArgumentException(
                        "only in=connect, connector=<name>, alias=<alias>, group=<group>, status=<topic> and reset=latest may follow a comma, once each");
            }
        }
        return new MirrorMakerStart(
                head.length > 1 ? head[1] : null,
                options.containsKey("in") || options.containsKey("status"),
                options.get("connector"),
                options.get("alias"),
                options.get("group"),
                options.get("status"),
                options.containsKey("reset"));
    }

    public MirrorMakerStart withConnector(String name) {
        return new MirrorMakerStart(topic, inConnect, name, alias, group, statusTopic, latest);
    }

    public MirrorMakerStart withGroup(String name) {
        return new MirrorMakerStart(topic, inConnect, connector, alias, name, statusTopic, latest);
    }

    /** As the value of {@code start}. */
    @Override
    public String toString() {
        StringJoiner text = new StringJoiner(",").add(topic == null ? NAME : NAME + ":" + topic);
        if (inConnect) {
            text.add("in=connect");
        }
        if (connector != null) {
            text.add("connector=" + connector);
        }
        if (alias != null) {
            text.add("alias=" + alias);
        }
        if (group != null) {
            text.add("group=" + group);
        }
        if (statusTopic != null) {
            text.add("status=" + statusTopic);
        }
        return text + (latest ? ",reset=latest" : "");
    }
}
