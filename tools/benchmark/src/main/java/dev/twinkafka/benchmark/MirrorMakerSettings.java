package dev.twinkafka.benchmark;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The file for MirrorMaker 2's dedicated mode. */
final class MirrorMakerSettings {

    private MirrorMakerSettings() {}

    static List<String> lines(Contender contender, Job job) {
        String flow = job.name() + "->target.";
        Map<String, Object> settings = new LinkedHashMap<>();
        settings.put("clusters", job.name() + ",target");
        settings.put(job.name() + ".bootstrap.servers", job.sourceServers());
        settings.put("target.bootstrap.servers", job.targetServers());
        settings.put(flow + "enabled", true);
        settings.put(flow + "topics", String.join(",", job.topics()));
        Stream.of(
                        "",
                        "checkpoints.topic.",
                        "heartbeats.topic.",
                        "offset-syncs.topic.",
                        "offset.storage.",
                        "status.storage.",
                        "config.storage.")
                .forEach(prefix -> settings.put(prefix + "replication.factor", 1));
        if (contender != Contender.MM2_DEFAULT) {
            // It refuses a setting for a feature that is off.
            settings.remove("offset-syncs.topic.replication.factor");
            Tuning.PRODUCER.forEach((key, value) -> settings.put("target.producer." + key, value));
            Tuning.CONSUMER.forEach((key, value) -> settings.put(job.name() + ".consumer." + key, value));
            Stream.of(
                            "emit.heartbeats",
                            "emit.checkpoints",
                            "emit.offset-syncs",
                            "sync.topic.acls",
                            "sync.topic.configs")
                    .forEach(extra -> settings.put(extra + ".enabled", false));
        }
        if (contender == Contender.MM2_EXACTLY_ONCE) {
            settings.put("target.exactly.once.source.support", "enabled");
            settings.put(job.name() + ".consumer.isolation.level", "read_committed");
        }
        return settings.entrySet().stream().map(Object::toString).toList();
    }
}
