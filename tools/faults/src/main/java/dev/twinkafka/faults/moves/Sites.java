package dev.twinkafka.faults.moves;

import static java.util.Objects.requireNonNull;

import dev.twinkafka.faults.lab.Brokers;
import dev.twinkafka.faults.lab.Child;
import dev.twinkafka.test.LocalRegistry;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Two clusters of one broker process each, with different logins and with registries whose ids differ. */
public final class Sites implements AutoCloseable {

    private static final int FIRST_SECONDARY_ID = 100_001;

    private final Path logs;
    private final Map<String, Brokers> clusters = new LinkedHashMap<>();
    private final List<LocalRegistry> registries = List.of(
            LocalRegistry.builder().start(),
            LocalRegistry.builder().firstId(FIRST_SECONDARY_ID).start());

    public Sites(Path logs) throws IOException {
        this.logs = Files.createDirectories(logs);
        for (String name : List.of("primary", "secondary")) {
            Map<String, String> settings = Map.of(
                    "listener.security.protocol.map", "CONTROLLER:PLAINTEXT,DIRECT:PLAINTEXT,PROXIED:SASL_PLAINTEXT",
                    "sasl.enabled.mechanisms", "PLAIN",
                    "listener.name.proxied.plain.sasl.jaas.config",
                            "org.apache.kafka.common.security.plain.PlainLoginModule required user_" + name + "=\""
                                    + name + "-secret\";",
                    "auto.create.topics.enable", "false",
                    "broker.session.timeout.ms", "4000",
                    "group.consumer.min.session.timeout.ms", "6000",
                    "group.consumer.session.timeout.ms", "8000",
                    "group.consumer.min.heartbeat.interval.ms", "1000",
                    "group.consumer.heartbeat.interval.ms", "1000",
                    "transaction.abort.timed.out.transaction.cleanup.interval.ms", "1000");
            clusters.put(
                    name,
                    new Brokers(name, logs, 1, Child.LIGHT, settings, InputStream::transferTo, InputStream::transferTo)
                            .launch());
        }
        clusters.values().forEach(Brokers::awaitReady);
    }

    Path logs() {
        return logs;
    }

    public Brokers cluster(String name) {
        return requireNonNull(clusters.get(name));
    }

    static boolean isOwnId(String cluster, int id) {
        return id >= FIRST_SECONDARY_ID == cluster.equals("secondary");
    }

    /** What points an application at both. */
    public List<String> settings() {
        List<String> settings = new ArrayList<>(List.of(
                "--schema.registry.url=" + registries.get(0).url(),
                "--secondary.schema.registry.url=" + registries.get(1).url()));
        clusters.forEach((name, brokers) -> Stream.of(
                        "bootstrap-servers=" + brokers.proxied(),
                        "security.protocol=SASL_PLAINTEXT",
                        "properties.sasl.mechanism=PLAIN",
                        "properties.sasl.username=" + name,
                        "properties.sasl.password=" + name + "-secret")
                .forEach(setting -> settings.add("--" + name.replace("primary", "spring") + ".kafka." + setting)));
        return settings;
    }

    @Override
    public void close() {
        clusters.values().forEach(Brokers::close);
        registries.forEach(LocalRegistry::close);
    }
}
