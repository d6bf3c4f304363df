package dev.twinkafka.benchmark;

import java.util.List;

/** What one run of a contender is to copy. The name is new each time, and so are its groups and target topics. */
record Job(String name, String sourceServers, String targetServers, List<String> topics) {

    /** MirrorMaker's default naming, which all the others follow. */
    String copyOf(String topic) {
        return name + "." + topic;
    }

    /** For the contenders that copy one topic: source, target, topic, target topic. */
    List<String> arguments() {
        return List.of(sourceServers, targetServers, topics.get(0), copyOf(topics.get(0)));
    }
}
