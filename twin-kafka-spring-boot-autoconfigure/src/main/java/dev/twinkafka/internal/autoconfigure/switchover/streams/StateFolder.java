package dev.twinkafka.internal.autoconfigure.switchover.streams;

import dev.twinkafka.internal.cluster.ClusterIdentity;
import dev.twinkafka.internal.provenance.TopicLocation;
import java.io.IOException;
import java.io.Reader;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.springframework.util.FileSystemUtils;

/**
 * One Kafka Streams application's folder in {@code state.dir}. Local state names one cluster's offsets, and Streams would
 * take another's without a word. So the folder always holds the active cluster's, also for the day when the switchover's
 * name is removed, and the state of the cluster that was left waits beside it for the way back. A note in each says whose
 * it is; its layout is in docs/internals/formats.md.
 */
record StateFolder(Path folder) {

    private static final String NOTE = "twin-kafka.properties";
    private static final String ASIDE = "@";
    private static final String CLUSTER = "cluster";
    private static final String USABLE_UNTIL = "usable-until";
    private static final String TOPIC = "topic.";

    /**
     * Makes the folder one cluster's, with no Streams running on it.
     *
     * @param adopting whether state with no note is that cluster's, as it is before the first move
     * @param topicIds asks that cluster for the ids of some topics
     */
    void takeFor(
            ClusterIdentity cluster, boolean adopting, Instant now, Function<Set<String>, Map<String, String>> topicIds)
            throws IOException {
        Properties note = noteIn(folder);
        if (note.isEmpty() ? !adopting : !isOf(cluster, note)) {
            if (isUsable(note, now)) {
                Path aside = folder.resolveSibling(
                        folder.getFileName() + ASIDE + Long.toHexString(TopicLocation.hash(note.getProperty(CLUSTER))));
                FileSystemUtils.deleteRecursively(aside);
                Files.move(folder, aside, StandardCopyOption.ATOMIC_MOVE);
            }
            FileSystemUtils.deleteRecursively(folder);
        }
        Files.createDirectories(folder.getParent());
        for (Path aside : setAside()) {
            Properties its = noteIn(aside);
            boolean own = isOf(cluster, its);
            if (own
                    && isUsable(its, now)
                    && !Files.exists(folder)
                    && topicsIn(its).equals(topicIds.apply(topicsIn(its).keySet()))) {
                Files.move(aside, folder, StandardCopyOption.ATOMIC_MOVE);
            } else if (own || !isUsable(its, now)) {
                FileSystemUtils.deleteRecursively(aside);
            }
        }
        Files.createDirectories(folder);
        write(cluster, Map.of());
    }

    /**
     * Notes that Streams has closed cleanly, so that the state is worth keeping if the application leaves the cluster.
     *
     * @param usableUntil when the first tombstone that it has not seen may have been removed
     */
    void closedOn(ClusterIdentity cluster, Map<String, String> topicIds, Instant usableUntil) throws IOException {
        Map<String, String> more = new HashMap<>(Map.of(USABLE_UNTIL, Long.toString(usableUntil.toEpochMilli())));
        topicIds.forEach((topic, id) -> more.put(TOPIC + topic, id));
        write(cluster, more);
    }

    private List<Path> setAside() throws IOException {
        try (Stream<Path> all = Files.list(folder.getParent())) {
            return all.filter(each -> each.getFileName().toString().startsWith(folder.getFileName() + ASIDE))
                    .toList();
        }
    }

    private static boolean isOf(ClusterIdentity cluster, Properties note) {
        return cluster.matches(ClusterIdentity.parse(note.getProperty(CLUSTER, "")));
    }

    private static boolean isUsable(Properties note, Instant now) {
        return note.containsKey(USABLE_UNTIL)
                && note.containsKey(CLUSTER)
                && now.toEpochMilli() < Long.parseLong(note.getProperty(USABLE_UNTIL));
    }

    private static Map<String, String> topicsIn(Properties note) {
        return note.stringPropertyNames().stream()
                .filter(key -> key.startsWith(TOPIC))
                .collect(Collectors.toMap(key -> key.substring(TOPIC.length()), note::getProperty));
    }

    private static Properties noteIn(Path some) throws IOException {
        Properties note = new Properties();
        if (Files.exists(some.resolve(NOTE))) {
            try (Reader reader = Files.newBufferedReader(some.resolve(NOTE))) {
                note.load(reader);
            }
        }
        return note;
    }

    private void write(ClusterIdentity cluster, Map<String, String> more) throws IOException {
        Properties note = new Properties();
        note.putAll(more);
        note.putAll(Map.of("version", "1", CLUSTER, cluster.format()));
        Path next = folder.resolve(NOTE + ".new");
        try (Writer writer = Files.newBufferedWriter(next)) {
            note.store(writer, null);
        }
        Files.move(next, folder.resolve(NOTE), StandardCopyOption.ATOMIC_MOVE);
    }
}
