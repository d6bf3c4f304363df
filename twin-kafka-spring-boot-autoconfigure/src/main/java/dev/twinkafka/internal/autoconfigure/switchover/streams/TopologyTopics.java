package dev.twinkafka.internal.autoconfigure.switchover.streams;

import dev.twinkafka.internal.autoconfigure.cluster.SpringInternals;
import dev.twinkafka.internal.switchover.protocol.Uses;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.streams.Topology;
import org.apache.kafka.streams.TopologyDescription;
import org.apache.kafka.streams.processor.internals.InternalTopologyBuilder;

/**
 * The topics and stores of a topology. Its public description says neither which stores are logged nor where, so this
 * asks the builder behind it.
 */
record TopologyTopics(Topology topology) {

    private InternalTopologyBuilder builder() {
        return (InternalTopologyBuilder) SpringInternals.field(topology, "internalTopologyBuilder");
    }

    /** Those that no topic could fill again. */
    List<String> unloggedStores() {
        Set<String> fromInputs = topology.describe().subtopologies().stream()
                .flatMap(part -> part.nodes().stream())
                .flatMap(node -> node instanceof TopologyDescription.Source source && source.topicSet() != null
                        ? source.topicSet().stream()
                        : Stream.empty())
                .flatMap(topic -> Stream.ofNullable(builder().storeForChangelogTopic(topic)))
                .collect(Collectors.toSet());
        return builder().stateStores().entrySet().stream()
                .filter(store -> !store.getValue().loggingEnabled() && !fromInputs.contains(store.getKey()))
                .map(Map.Entry::getKey)
                .sorted()
                .toList();
    }

    /** Once a {@code KafkaStreams} has been built on it, which gives the internal topics their names. */
    Uses uses(String applicationId, boolean fromBeginning) {
        Set<String> read = new TreeSet<>();
        Set<String> written = new TreeSet<>();
        Map<String, Uses.State> state = new TreeMap<>();
        for (InternalTopologyBuilder.TopicsInfo part :
                builder().subtopologyToTopicsInfo().values()) {
            read.addAll(part.sourceTopics);
            written.addAll(part.sinkTopics);
            part.repartitionSourceTopics.keySet().forEach(topic -> state.put(topic, Uses.State.REPARTITION));
            part.changelogTopics()
                    .forEach(topic -> state.put(
                            topic, part.sourceTopics.contains(topic) ? Uses.State.TABLE : Uses.State.CHANGELOG));
            part.changelogTopics().stream()
                    .filter(topic -> !part.sourceTopics.contains(topic))
                    .forEach(written::add);
        }
        topology.describe()
                .globalStores()
                .forEach(
                        store -> store.source().topicSet().forEach(topic -> state.put(topic, Uses.State.GLOBAL_TABLE)));
        return Uses.of(
                written,
                read.isEmpty() && topology.describe().subtopologies().isEmpty()
                        ? Map.of()
                        : Map.of(applicationId, new Uses.Group(read, Set.of(), false, fromBeginning)),
                state);
    }
}
