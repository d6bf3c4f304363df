package dev.twinkafka.internal.path.failure;

import dev.twinkafka.bridge.Bridges;
import dev.twinkafka.internal.cluster.Cluster;
import dev.twinkafka.internal.cluster.admin.AdminCalls;
import dev.twinkafka.internal.cluster.admin.Answers;
import dev.twinkafka.internal.cluster.admin.TopicInfo;
import dev.twinkafka.internal.cluster.admin.TopicSettings;
import dev.twinkafka.internal.route.Route;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.config.TopicConfig;
import org.apache.kafka.common.errors.InvalidConfigurationException;
import org.apache.kafka.common.errors.PolicyViolationException;
import org.apache.kafka.common.errors.RetriableException;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** Makes a route's dead-letter topic, and sees to it that one of its own making loses no letter. */
public record DeadLetterTopic(Route route, Cluster source, String name) {

    /** Room for the dead letter's own headers, on top of what the source topic allows. */
    private static final int HEADROOM_BYTES = 64 * 1024;

    /** A letter may be a record's only copy, so none of the cluster's defaults may remove it. */
    private static final Map<String, String> KEEPING = Map.of(
            TopicConfig.CLEANUP_POLICY_CONFIG, TopicConfig.CLEANUP_POLICY_DELETE,
            TopicConfig.RETENTION_MS_CONFIG, "-1",
            TopicConfig.RETENTION_BYTES_CONFIG, "-1");

    private static final String CURE = "cleanup.policy=delete, retention.ms=-1 and retention.bytes=-1";

    private boolean mayCreate() {
        return route.failures().createDeadLetterTopic() && source.createsTopics();
    }

    /** @param sourceTopics the route's, for whose largest record it gets room */
    TopicInfo create(Set<String> sourceTopics) {
        if (!mayCreate()) {
            throw new KafkaException("the topic does not exist, and this route does not create it");
        }
        Answers<String, TopicSettings> ofSources = source.readingAdmin().settings(sourceTopics);
        OptionalLong largest = sourceTopics.stream()
                .flatMap(topic -> ofSources.unlessRefused(topic).stream())
                .map(each -> each.values().get(TopicConfig.MAX_MESSAGE_BYTES_CONFIG))
                .filter(Objects::nonNull)
                .mapToLong(Long::parseLong)
                .max();
        KafkaException refused = create(largest, HEADROOM_BYTES);
        if (refused instanceof PolicyViolationException || refused instanceof InvalidConfigurationException) {
            // A managed service caps the size, and the source may already be at the cap.
            refused = create(largest, 0);
        }
        if (refused != null) {
            throw new KafkaException("the topic does not exist, and creating it with " + CURE + " failed", refused);
        }
        return source.writingAdmin().describeNew(name);
    }

    private @Nullable KafkaException create(OptionalLong largest, int headroom) {
        Map<String, String> settings = new HashMap<>(KEEPING);
        largest.ifPresent(bytes -> settings.put(
                TopicConfig.MAX_MESSAGE_BYTES_CONFIG, Long.toString(Math.min(Integer.MAX_VALUE, bytes + headroom))));
        return source.writingAdmin()
                .create(List.of(AdminCalls.newTopic(name, 1, settings)))
                .get(name);
    }

    /**
     * Lifts the cluster's retention from a topic that a route made without one. Anyone else's topic stays as it is.
     *
     * @param wasDeleted whether a broker may have made it again with its defaults, for the route's producer
     * @return how a setting that nobody chose will remove letters, if that is known
     * @throws KafkaException if the cluster does not answer
     */
    public Optional<String> keepLetters(TopicInfo topic, boolean wasDeleted) {
        AdminCalls admin = source.writingAdmin();
        TopicSettings settings =
                admin.settings(List.of(name)).unlessRefused(name).orElse(null);
        if (settings == null) {
            return Optional.empty();
        }
        List<String> losing = KEEPING.keySet().stream()
                .filter(key ->
                        !settings.own().containsKey(key) && settings.values().containsKey(key))
                .filter(key -> !Objects.equals(settings.values().get(key), KEEPING.get(key)))
                .map(key -> key + "=" + settings.values().get(key))
                .sorted()
                .toList();
        if (losing.isEmpty()) {
            return Optional.empty();
        }
        String why = "";
        if (mayCreate() && (isMadeByARoute(topic, settings) || (wasDeleted && !settings.customized()))) {
            KafkaException failure = admin.alter(name, KEEPING);
            if (failure == null) {
                LoggerFactory.getLogger(Bridges.class)
                        .warn(
                                "Route {} gave its dead-letter topic {} {}, since the cluster's default {} would remove letters. To let them expire, set retention.ms on the topic",
                                route.id(),
                                name,
                                CURE,
                                String.join(", ", losing));
                return Optional.empty();
            } else if (failure instanceof RetriableException) {
                throw failure;
            }
            why = ", and changing that was refused (" + source.describe(failure) + ")";
        }
        return Optional.of("dead letters in " + name + " are removed by the cluster's default "
                + String.join(", ", losing) + why + ". Give the topic " + CURE + ", or values of your choice");
    }

    private static boolean isMadeByARoute(TopicInfo topic, TopicSettings settings) {
        Map<String, String> own = new HashMap<>(settings.own());
        own.remove(TopicConfig.MAX_MESSAGE_BYTES_CONFIG);
        return topic.partitionCount() == 1
                && own.equals(Map.of(TopicConfig.CLEANUP_POLICY_CONFIG, TopicConfig.CLEANUP_POLICY_DELETE));
    }
}
