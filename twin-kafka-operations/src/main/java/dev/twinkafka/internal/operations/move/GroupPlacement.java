package dev.twinkafka.internal.operations.move;

import dev.twinkafka.internal.cluster.Cluster;
import dev.twinkafka.internal.cluster.admin.AdminCalls;
import dev.twinkafka.internal.cluster.admin.TopicInfo;
import dev.twinkafka.internal.control.ControlTopic;
import dev.twinkafka.internal.place.Arrival;
import dev.twinkafka.internal.place.TopicPlaces;
import dev.twinkafka.internal.problem.Problem;
import dev.twinkafka.internal.problem.Subject;
import dev.twinkafka.internal.route.Route;
import dev.twinkafka.internal.switchover.protocol.Uses;
import dev.twinkafka.internal.sync.group.MovePlacer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** Puts the groups of one planned move on the target. Each method returns what stands in the way. */
final class GroupPlacement implements AutoCloseable {

    private final Cluster source;

    private final Cluster target;

    private final String move;

    private final Arrival arrival;

    private final Consumer<List<TopicPlaces>> recorder;

    private final Map<Route, MovePlacer> placers = new HashMap<>();

    private Found found = new Found(List.of(), Map.of(), List.of());
    private @Nullable Basis recordedFor;

    private record Found(
            List<TopicPlaces> places,
            Map<String, Map<TopicPartition, OffsetAndMetadata>> commits,
            List<Problem> obstacles) {}

    /** All that places depend on. What is written after they were found lies after them, and changes none. */
    private record Basis(
            Map<String, Map<TopicPartition, OffsetAndMetadata>> onSource, Map<String, Uses.Group> groups) {}

    /** @param recorder writes places to both control topics */
    GroupPlacement(Cluster source, Cluster target, String move, Arrival arrival, Consumer<List<TopicPlaces>> recorder) {
        this.recorder = recorder;
        this.source = source;
        this.target = target;
        this.move = move;
        this.arrival = arrival;
    }

    /** Those that were last worked out. */
    List<TopicPlaces> places() {
        return found.places();
    }

    MovePlacer.Offsets offsets(Uses uses) {
        return MovePlacer.Offsets.ask(source, target, uses.groups().keySet());
    }

    /** Works the places out, and writes nothing. */
    List<Problem> find(Coverage coverage, Uses uses, MovePlacer.Offsets offsets) {
        recordedFor = null;
        found = look(coverage, uses, offsets, uses.read());
        return found.obstacles();
    }

    /** As {@link #put}. The target must also have what the applications wrote for their own listeners since those came to rest. */
    List<Problem> confirm(Coverage coverage, Uses uses) {
        MovePlacer.Offsets offsets = offsets(uses);
        List<Problem> unplaced = put(coverage, uses, offsets);
        Set<String> both = uses.read().stream().filter(uses.written()::contains).collect(Collectors.toSet());
        return !unplaced.isEmpty() || both.isEmpty()
                ? unplaced
                : look(coverage, uses, offsets, both).obstacles();
    }

    private Found look(Coverage coverage, Uses uses, MovePlacer.Offsets offsets, Set<String> read) {
        Map<String, Map<TopicPartition, OffsetAndMetadata>> commits = new TreeMap<>();
        List<MovePlacer.Group> groups = uses.groups().entrySet().stream()
                .map(group -> new MovePlacer.Group(
                        group.getKey(),
                        group.getValue().topics(),
                        group.getValue().fromBeginning(),
                        group.getValue().running()))
                .toList();

        List<Problem> obstacles = new ArrayList<>();
        Map<List<String>, TopicPlaces> byTopic = new LinkedHashMap<>();
        coverage.routes().forEach((route, all) -> {
            List<TopicInfo> topics =
                    all.stream().filter(topic -> read.contains(topic.name())).toList();
            if (!topics.isEmpty()) {
                MovePlacer.Result result = placers.computeIfAbsent(
                                route,
                                key -> new MovePlacer(
                                        route, ControlTopic.of(source), ControlTopic.of(target), move, arrival))
                        .place(groups, topics, offsets, coverage.returning());
                obstacles.addAll(result.obstacles());
                // Routes may share a topic's partitions between them.
                result.places()
                        .forEach(each -> byTopic.merge(List.of(each.group(), each.topic()), each, TopicPlaces::and));
                result.commits()
                        .forEach((group, wanted) -> commits.computeIfAbsent(group, key -> new HashMap<>())
                                .putAll(wanted));
            }
        });
        obstacles.addAll(new StreamsState(uses).obstaclesIn(List.copyOf(byTopic.values())));
        return new Found(List.copyOf(byTopic.values()), commits, obstacles);
    }

    /**
     * Writes the places, which keep group sync from deciding otherwise, and then the offsets. It is done only when a further
     * look finds all as it should be.
     */
    List<Problem> put(Coverage coverage, Uses uses) {
        return put(coverage, uses, offsets(uses));
    }

    private List<Problem> put(Coverage coverage, Uses uses, MovePlacer.Offsets offsets) {
        Basis basis = new Basis(offsets.onSource(), uses.withoutMembers().groups());
        boolean recorded = basis.equals(recordedFor);
        if (!recorded) {
            if (!find(coverage, uses, offsets).isEmpty()) {
                return found.obstacles();
            }
            recorder.accept(found.places());
            recordedFor = basis;
        }
        if (!commit(offsets.onTarget()) && recorded) {
            return List.of();
        }
        return List.of(Problem.unsafe(
                Subject.REPORTER,
                "The groups' offsets kept changing after their listeners had stopped.",
                "Ask again."));
    }

    /** Writes what {@link #find} last came to, and does not look again. */
    void write() {
        recorder.accept(found.places());
        commit(Map.of());
    }

    /** Writes the offsets that do not stand on the target yet, and returns whether there were any. */
    private boolean commit(Map<String, Map<TopicPartition, OffsetAndMetadata>> standing) {
        Map<String, Map<TopicPartition, OffsetAndMetadata>> writes = new HashMap<>();
        found.commits().forEach((group, wanted) -> {
            Map<TopicPartition, OffsetAndMetadata> due = new HashMap<>(wanted);
            due.entrySet()
                    .removeIf(each -> isSame(
                            each.getValue(),
                            standing.getOrDefault(group, Map.of()).get(each.getKey())));
            if (!due.isEmpty()) {
                writes.put(group, due);
            }
        });
        target.readingAdmin().groups().commit(writes).values().forEach(AdminCalls::get);
        return !writes.isEmpty();
    }

    private static boolean isSame(OffsetAndMetadata wanted, @Nullable OffsetAndMetadata stands) {
        return stands != null
                && stands.offset() == wanted.offset()
                && stands.metadata().equals(wanted.metadata());
    }

    @Override
    public void close() {
        placers.values().forEach(MovePlacer::close);
        placers.clear();
    }
}
