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
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;

/** Puts the groups of one planned move on the target. Each method returns what stands in the way. */
final class GroupPlacement implements AutoCloseable {

    private final Cluster source;

    private final Cluster target;

    private final String move;

    private final Arrival arrival;

    private final Consumer<List<TopicPlaces>> recorder;

    private final Map<Route, MovePlacer> placers = new HashMap<>();

    private final List<TopicPlaces> places = new ArrayList<>();

    private final Map<String, Map<TopicPartition, OffsetAndMetadata>> commits = new TreeMap<>();

    private List<TopicPlaces> recorded = List.of();

    /** @param recorder writes places to both control topics */
    GroupPlacement(Cluster source, Cluster target, String move, Arrival arrival, Consumer<List<TopicPlaces>> recorder) {
        this.recorder = recorder;
        this.source = source;
        this.target = target;
        this.move = move;
        this.arrival = arrival;
    }

    MovePlacer.Offsets offsets(Uses uses) {
        return MovePlacer.Offsets.ask(source, target, uses.groups().keySet());
    }

    /** Works the places out, and writes nothing. */
    List<Problem> find(Coverage coverage, Uses uses, MovePlacer.Offsets offsets) {
        places.clear();
        commits.clear();
        List<MovePlacer.Group> groups = uses.groups().entrySet().stream()
                .map(group -> new MovePlacer.Group(
                        group.getKey(),
                        group.getValue().topics(),
                        group.getValue().fromBeginning(),
                        group.getValue().running()))
                .toList();
        Set<String> read = uses.read();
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
                        .place(groups, topics, offsets);
                obstacles.addAll(result.obstacles());
                // Routes may share a topic's partitions between them.
                result.places()
                        .forEach(each -> byTopic.merge(List.of(each.group(), each.topic()), each, TopicPlaces::and));
                result.commits()
                        .forEach((group, wanted) -> commits.computeIfAbsent(group, key -> new HashMap<>())
                                .putAll(wanted));
            }
        });
        places.addAll(byTopic.values());
        return obstacles;
    }

    /**
     * Writes the places, which keep group sync from deciding otherwise, and then the offsets. It is done only when a further
     * look finds all as it should be.
     */
    List<Problem> put(Coverage coverage, Uses uses) {
        List<Problem> obstacles = find(coverage, uses, offsets(uses));
        if (!obstacles.isEmpty() || (commits.isEmpty() && places.equals(recorded))) {
            return obstacles;
        }
        write();
        return List.of(Problem.unsafe(
                Subject.REPORTER,
                "The groups' offsets kept changing after their listeners had stopped.",
                "Ask again."));
    }

    /** What {@link #find} last came to. */
    List<TopicPlaces> places() {
        return List.copyOf(places);
    }

    /** Writes what {@link #find} last came to. */
    void write() {
        recorder.accept(places);
        recorded = List.copyOf(places);
        commits.entrySet().stream()
                .map(group -> target.readingAdmin().groups().commit(group.getKey(), group.getValue()))
                .toList()
                .forEach(AdminCalls::get);
    }

    @Override
    public void close() {
        placers.values().forEach(MovePlacer::close);
        placers.clear();
    }
}
