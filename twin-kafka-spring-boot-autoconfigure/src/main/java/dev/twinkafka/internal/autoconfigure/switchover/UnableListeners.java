package dev.twinkafka.internal.autoconfigure.switchover;

import dev.twinkafka.internal.cluster.settings.Addresses;
import dev.twinkafka.internal.switchover.Containers;
import java.util.Optional;
import java.util.stream.Stream;
import org.springframework.kafka.listener.ConsumerSeekAware;
import org.springframework.kafka.listener.ContainerProperties;
import org.springframework.kafka.listener.MessageListenerContainer;
import org.springframework.util.ClassUtils;

/** Says why a listener container could not go on at its next record on another cluster. */
final class UnableListeners {

    private UnableListeners() {}

    static Optional<String> why(MessageListenerContainer container) {
        ContainerProperties properties = container.getContainerProperties();
        if (container.getGroupId() == null) {
            return Optional.of("it has no group whose position could be moved");
        }
        if (Stream.ofNullable(properties.getTopicPartitions())
                .flatMap(Stream::of)
                .anyMatch(partition -> partition.getOffset() != null || partition.getPosition() != null)) {
            return Optional.of("it begins at an initial offset, which it would seek to again on the other cluster");
        }
        if (properties.isMissingTopicsFatal()) {
            return Optional.of(
                    "with missing-topics-fatal it asks the primary for its topics, and would not start while that is dead");
        }
        if (properties.getKafkaConsumerProperties().containsKey(Addresses.KEY)) {
            return Optional.of("it sets bootstrap.servers for itself");
        }
        // By its code, since one that has stored no offsets yet does not seek until it is restarted.
        return Stream.concat(
                        ListenerChain.of(container).filter(ConsumerSeekAware.class::isInstance),
                        Stream.ofNullable(properties.getConsumerRebalanceListener()))
                .filter(SeekOnAssignment::isIn)
                .findFirst()
                .map(seeker -> ClassUtils.getUserClass(seeker).getName() + " " + Containers.SEEKS);
    }
}
