package dev.twinkafka.internal.topic;

import dev.twinkafka.internal.checkpoint.OffsetNote;
import dev.twinkafka.internal.cluster.admin.TopicInfo;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;

/** What a route has decided for each pair of source and target topic. It lives on in the notes of committed offsets. */
public final class Pairings {

    private record Incarnation(String topic, Uuid id) {}

    private final Map<Incarnation, Map<String, OffsetNote.Pairing>> decided = new ConcurrentHashMap<>();

    private final Map<Incarnation, Set<Integer>> carried = new ConcurrentHashMap<>();

    private final AtomicInteger revision = new AtomicInteger();

    /** Takes up what earlier runs and other instances stored, where nothing is decided here. */
    public void recall(Map<TopicPartition, OffsetAndMetadata> committed) {
        committed.forEach((partition, offset) -> {
            OffsetNote note = OffsetNote.parse(offset.metadata());
            note.pairings().forEach(of(partition.topic(), note.topicId())::putIfAbsent);
        });
    }

    public Map<String, OffsetNote.Pairing> of(TopicInfo topic) {
        return of(topic.name(), topic.id());
    }

    /** The fingerprints of the commits in this topic that group sync has carried to the target. */
    public Set<Integer> carried(TopicInfo topic) {
        return carried.getOrDefault(new Incarnation(topic.name(), topic.id()), Set.of());
    }

    public void carried(TopicInfo topic, Set<Integer> commits) {
        if (!commits.equals(carried(topic))) {
            carried.put(new Incarnation(topic.name(), topic.id()), commits);
            revision.incrementAndGet();
        }
    }

    /** Drops what is known of topics that have been made again since, and returns those as they are now. */
    public List<TopicInfo> forgetReplaced(SourceView view) {
        Predicate<Incarnation> replaced = known -> {
            TopicInfo current = view.topics().get(known.topic());
            return current != null && current.replaces(known.id());
        };
        List<TopicInfo> recreated = decided.keySet().stream()
                .filter(replaced)
                .map(known -> view.topics().get(known.topic()))
                .toList();
        decided.keySet().removeIf(replaced);
        carried.keySet().removeIf(replaced);
        return recreated;
    }

    /** Changes whenever a decision does, so that it gets committed. */
    public int revision() {
        return revision.get();
    }

    public void decide(TopicInfo topic, String target, OffsetNote.Pairing pairing) {
        if (!pairing.equals(of(topic).put(target, pairing))) {
            revision.incrementAndGet();
        }
    }

    private Map<String, OffsetNote.Pairing> of(String topic, Uuid id) {
        return decided.computeIfAbsent(new Incarnation(topic, id), key -> new ConcurrentHashMap<>());
    }
}
