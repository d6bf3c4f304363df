package dev.twinkafka.faults;

import dev.twinkafka.faults.lab.Brokers;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;

/** The bridges' configuration in a trial: a route of each kind, and one back. */
final class Routes {
    /** The route that reads the forwarded copies, and must bring none of them back. */
    static final String BACK = "back";

    private Routes() {}

    static List<String> of(String trial, Workload workload, Lab lab, Function<Brokers, String> address) {
        List<String> settings = clusters(workload, lab, address);
        for (Kind kind : Kind.values()) {
            add(
                    settings,
                    kind,
                    "topics=" + trial,
                    "group=" + kind.nameIn(trial),
                    kind.setting,
                    "ignore-groups=" + trial + "[.].*");
        }
        Kind.MIRRORS.forEach(kind ->
                add(settings, kind, "target-topic=" + kind.nameIn(trial), "sync-groups=" + Trial.readersOf(trial)));
        add(
                settings,
                Kind.TRANSFORMED,
                "rules[0]=input.header." + Fates.HEADER + "(DROP) -> drop",
                "rules[1]=default -> topic://" + Kind.TRANSFORMED.nameIn(trial),
                "schema.translate=value",
                "max-retries=0",
                "dlq-topic=" + trial + "-dlq");
        add(
                settings,
                BACK,
                "from=secondary",
                "topics=" + Kind.BATCHES.nameIn(trial),
                "target-topic=" + trial,
                "group=" + trial + "." + BACK,
                "copy=" + workload.copyBack());
        return settings;
    }

    /** Only the kinds that copy as they find it, to topics that they make themselves. */
    static List<String> mirroring(List<String> topics, Workload workload, Lab lab, Function<Brokers, String> address) {
        List<String> settings = clusters(workload, lab, address);
        for (Kind kind : Kind.MIRRORS) {
            add(
                    settings,
                    kind,
                    "topics=" + String.join(",", topics),
                    "target-topic=" + kind.nameIn("{topic}"),
                    "partitioning=preserve",
                    "group=" + kind.nameIn(topics.get(0)),
                    kind.setting,
                    "ignore-groups=" + topics.get(0) + "[.].*");
        }
        return settings;
    }

    private static List<String> clusters(Workload workload, Lab lab, Function<Brokers, String> address) {
        List<String> settings = new ArrayList<>(lab.registries().settings());
        Map.of("spring", lab.source(), "secondary", lab.target())
                .forEach((prefix, site) -> settings.addAll(List.of(
                        "--" + prefix + ".kafka.bootstrap-servers=" + address.apply(site.brokers()),
                        "--" + prefix + ".kafka.consumer.properties.group.protocol=" + workload.groupProtocol())));
        return settings;
    }

    private static void add(List<String> settings, Object route, String... keys) {
        Stream.of(keys).forEach(key -> settings.add("--twin-kafka.routes." + route + "." + key));
    }
}
