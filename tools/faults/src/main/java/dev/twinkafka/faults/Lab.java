package dev.twinkafka.faults;

import dev.twinkafka.faults.lab.Brokers;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** A source and a target, of which one has three brokers, and the folder for all logs. */
record Lab(Path directory, Site source, Site target, Registries registries) implements AutoCloseable {

    /**
     * By default a restart makes a broker forget the writer of old records, and store its retry twice. The target keeps
     * that default, since the bridges must cope with it.
     */
    static final Map<String, String> SOURCE_SETTINGS =
            Map.of("producer.id.expiration.ms", String.valueOf(Integer.MAX_VALUE));

    static Lab start(Path directory, boolean replicatedSource) throws IOException {
        Files.createDirectories(directory);
        Lab lab = new Lab(
                directory,
                Site.of("source", directory, replicatedSource ? 3 : 1, SOURCE_SETTINGS),
                Site.of("target", directory, replicatedSource ? 1 : 3, Map.of()),
                new Registries());
        try {
            List.of(lab.source.brokers().launch(), lab.target.brokers().launch())
                    .forEach(Brokers::awaitReady);
            List.of(lab.source, lab.target).forEach(site -> site.rights().grantAll());
            return lab;
        } catch (RuntimeException e) {
            lab.close();
            throw e;
        }
    }

    Brokers replicated() {
        return (source.brokers().size() > 1 ? source : target).brokers();
    }

    @Override
    public void close() {
        source.close();
        target.close();
        registries.close();
    }
}
