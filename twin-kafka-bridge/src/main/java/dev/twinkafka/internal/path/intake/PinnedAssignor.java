package dev.twinkafka.internal.path.intake;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerPartitionAssignor;
import org.apache.kafka.common.Cluster;
import org.apache.kafka.common.Configurable;
import org.apache.kafka.common.TopicPartition;

/**
 * Gives each partition to one of the members that are pinned to its number. So instances with the same pins share them,
 * and instances with different pins can be in one group. What a member tells the leader is in docs/internals/formats.md.
 */
public final class PinnedAssignor implements ConsumerPartitionAssignor, Configurable {

    private static final String PINS = "twin.pinned.partitions";

    private int[] pins = {};

    /** Only the classic protocol takes an assignor of the client's. */
    static void addTo(Map<String, Object> settings, List<Integer> pinned) {
        settings.put(ConsumerConfig.GROUP_PROTOCOL_CONFIG, "classic");
        settings.put(ConsumerConfig.GROUP_REMOTE_ASSIGNOR_CONFIG, null);
        settings.put(ConsumerConfig.PARTITION_ASSIGNMENT_STRATEGY_CONFIG, PinnedAssignor.class.getName());
        // A static member that came back with other pins would be handed its old partitions.
        settings.put(ConsumerConfig.GROUP_INSTANCE_ID_CONFIG, null);
        settings.put(PINS, pinned.stream().mapToInt(Integer::intValue).toArray());
    }

    @Override
    public void configure(Map<String, ?> settings) {
        pins = (int[]) requireNonNull(settings.get(PINS));
    }

    @Override
    public String name() {
        return "twin1-pinned";
    }

    @Override
    public ByteBuffer subscriptionUserData(Set<String> topics) {
        ByteBuffer data = ByteBuffer.allocate(pins.length * Integer.BYTES);
        data.asIntBuffer().put(pins);
        return data;
    }

    @Override
    public GroupAssignment assign(Cluster metadata, GroupSubscription group) {
        Map<String, List<TopicPartition>> assigned = new TreeMap<>();
        Map<TopicPartition, List<String>> candidates =
                new TreeMap<>(Comparator.comparing(TopicPartition::topic).thenComparing(TopicPartition::partition));
        new TreeMap<>(group.groupSubscription()).forEach((member, subscription) -> {
            assigned.put(member, new ArrayList<>());
            for (ByteBuffer data = subscription.userData().duplicate(); data.hasRemaining(); ) {
                int number = data.getInt();
                subscription.topics().stream()
                        .filter(topic -> number < requireNonNullElse(metadata.partitionCountForTopic(topic), 0))
                        .forEach(topic -> candidates
                                .computeIfAbsent(new TopicPartition(topic, number), key -> new ArrayList<>())
                                .add(member));
            }
        });
        candidates.forEach((partition, members) -> members.stream()
                .map(assigned::get)
                .min(Comparator.comparingInt(List::size))
                .orElseThrow()
                .add(partition));
        return new GroupAssignment(assigned.entrySet().stream()
                .collect(Collectors.toMap(Map.Entry::getKey, member -> new Assignment(member.getValue()))));
    }
}
