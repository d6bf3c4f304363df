package dev.twinkafka.internal.route;

import java.util.regex.Pattern;

/** Kafka's rules for topic names, and the names that no pattern may match. */
public final class TopicNames {

    /** Begins the name of each topic that holds an exactly-once route's positions. */
    public static final String CHECKPOINT_PREFIX = "twin.checkpoints.";

    public static final String RULE = "a topic name has 1 to 249 letters, digits, '.', '_' and '-'";

    private static final Pattern LEGAL = Pattern.compile("(?!\\.\\.?$)[a-zA-Z0-9._-]{1,249}");

    private static final Pattern MIRROR_MAKERS = Pattern.compile("mm2-.*\\.internal|.*\\.checkpoints\\.internal");
    private static final Pattern INTERNAL = Pattern.compile(
            "__.*|_schemas|_confluent.*|" + MIRROR_MAKERS + "|" + Pattern.quote(CHECKPOINT_PREFIX) + ".*");

    private TopicNames() {}

    public static boolean isLegal(String name) {
        return LEGAL.matcher(name).matches();
    }

    /** Returns a name that a handler chose, or throws the fault of its record. */
    public static String require(String name) {
        if (!isLegal(name)) {
            throw RecordFault.permanent("The target topic that the handler chose is illegal: " + RULE);
        }
        return name;
    }

    /** Whether MirrorMaker 2 keeps its own state there. */
    public static boolean isMirrorMakers(String name) {
        return MIRROR_MAKERS.matcher(name).matches();
    }

    static boolean isInternal(String name) {
        return INTERNAL.matcher(name).matches();
    }
}
