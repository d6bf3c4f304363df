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
 * @param connector the one whose offsets count
 * @param alias the source's name in those offsets, which may be empty
 * @param group that of its workers, on the target; empty if they go on with other work
 * @param latest whether it began a partition at its end
 */
public record MirrorMakerStart(
        @Nullable String topic,
        @Nullable String connector,
        @Nullable String alias,
        @Nullable String group,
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
            if (!option.matches("connector=.+|alias=.*|group=.*|reset=latest")
                    || options.put(pair[0], pair[1]) != null) {
                throw new IllegalArgumentException(
                        "only connector=<name>, alias=<alias>, group=<group> and reset=latest may follow a comma, once each");
            }
        }
        return new MirrorMakerStart(
                head.length > 1 ? head[1] : null,
                options.get("connector"),
                options.get("alias"),
                options.get("group"),
                options.containsKey("reset"));
    }

    public MirrorMakerStart withConnector(String name) {
        return new MirrorMakerStart(topic, name, alias, group, latest);
    }

    public MirrorMakerStart withGroup(String name) {
        return new MirrorMakerStart(topic, connector, alias, name, latest);
    }

    /** As the value of {@code start}. */
    @Override
    public String toString() {
        StringJoiner text = new StringJoiner(",").add(topic == null ? NAME : NAME + ":" + topic);
        if (connector != null) {
            text.add("connector=" + connector);
        }
        if (alias != null) {
            text.add("alias=" + alias);
        }
        if (group != null) {
            text.add("group=" + group);
        }
        return text + (latest ? ",reset=latest" : "");
    }
}
