package dev.twinkafka.internal.operations.move;

import dev.twinkafka.internal.cluster.Cluster;
import dev.twinkafka.internal.cluster.admin.AdminCalls;
import dev.twinkafka.internal.cluster.admin.TopicInfo;
import dev.twinkafka.internal.control.ControlTopic;
import dev.twinkafka.internal.route.Route;
import dev.twinkafka.internal.switchover.protocol.Uses;
import dev.twinkafka.internal.sync.group.MovePlacer;
import dev.twinkafka.internal.sync.place.Arrival;
import dev.twinkafka.internal.sync.place.TopicPlaces;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;

/** Puts the groups of one planned move on the target. Each method returns what stands in the way. */
final class GroupPlacement implements AutoCloseable {

    private final Cluster source;

    private final Cluster target;

    private final String move;

    private final Arrival arrival;

    private final Map<Route, MovePlacer> placers = new HashMap<>();

    private final List<TopicPlaces> places = new ArrayList<>();

    private final Map<String, Map<TopicPartition, OffsetAndMetadata>> commits = new TreeMap<>();

    GroupPlacement(Cluster source, Cluster target, String move, Arrival arrival) {
        this.source = source;
        this.target = target;
        this.move = move;
        this.arrival = arrival;
    }

    /** Works the places out from the groups' commits as they are now, and writes nothing. */
    List<String> find(Coverage coverage, Uses uses) {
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
        List<String> obstacles = new ArrayList<>();
        Map<List<String>, TopicPlaces> byTopic = new LinkedHashMap<>();
        coverage.routes().forEach((route, all) -> {
            List<TopicInfo> topics =
                    all.stream().filter(topic -> read.contains(topic.name())).toList();
            if (!topics.isEmpty()) {
                MovePlacer.Result result = placers.computeIfAbsent(
                                route,
                                key -> new MovePlacer(
                                        route, new ControlTopic(source), new ControlTopic(target), move, arrival))
                        .place(groups, topics);
                obstacles.addAll(result.obstacles());
                // Routes may share a topic's partitions between them.
                result.places()
                        .forEach(each -> byTopic.merge(List.of(each.group(), each.topic()), each, TopicPlaces::and));
                result.commits()
                        .forEach((group, offsets) -> commits.computeIfAbsent(group, key -> new HashMap<>())
                                .putAll(offsets));
            }
        });
        places.addAll(byTopic.values());
        return obstacles;
    }

    /**
     * Writes what was last found: first the places, which keep group sync from deciding otherwise, and then the offsets.
     *
     * @param recorder writes places to both control topics
     */
    void write(java.util.function.Consumer<List<TopicPlaces>> recorder) {
        recorder.accept(places);
        commits.entrySet().stream()
                .map(group -> target.readingAdmin().commit(group.getKey(), group.getValue()))
                .toList()
                .forEach(AdminCalls::get);
    }

    /** Whether the groups still stand where they were put, and where they were put from. */
    List<String> confirm(Coverage coverage, Uses uses) {
        List<TopicPlaces> written = List.copyOf(places);
        List<String> obstacles = find(coverage, uses);
        return !obstacles.isEmpty() || (commits.isEmpty() && places.equals(written))
                ? obstacles
                : List.of("A group's offsets changed after its listeners had stopped. Ask again.");
    }

    @Override
    public void close() {
        placers.values().forEach(MovePlacer::close);
        placers.clear();
    }
}
