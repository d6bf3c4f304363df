package dev.twinkafka.internal.sync.topic;

import static java.util.Objects.requireNonNull;

import dev.twinkafka.internal.cluster.Cluster;
import dev.twinkafka.internal.cluster.admin.AdminCalls;
import dev.twinkafka.internal.cluster.admin.Answers;
import dev.twinkafka.internal.cluster.admin.TopicInfo;
import dev.twinkafka.internal.cluster.admin.TopicSettings;
import dev.twinkafka.internal.problem.Problem;
import dev.twinkafka.internal.topic.SourceView;
import dev.twinkafka.internal.topic.TargetLink;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.RetriableException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Makes the missing targets of one pass, each from what its source is known to be. */
final class TargetCreation {

    private static final Logger LOG = LoggerFactory.getLogger(TargetCreation.class);

    private final Cluster source;

    private final Cluster target;

    private final SourceView view;

    private final Answers<String, TopicSettings> sourceSettings;

    TargetCreation(Cluster source, Cluster target, SourceView view, Answers<String, TopicSettings> sourceSettings) {
        this.source = source;
        this.target = target;
        this.view = view;
        this.sourceSettings = sourceSettings;
    }

    /**
     * Links get their shape on the next pass, when the brokers have heard of the new topics.
     *
     * @return whether a topic was created
     */
    boolean create(List<TargetLink> missing) {
        Map<TargetLink, FollowedSettings> wanted = new LinkedHashMap<>();
        for (TargetLink link : missing) {
            if (!link.mayCreate() || !view.topics().containsKey(link.source())) {
                block(link, link.mayCreate() ? "its source is gone" : "this route does not create it");
                continue;
            }
            KafkaException unread = sourceSettings.failed().get(link.source());
            if (unread == null) {
                wanted.put(
                        link,
                        FollowedSettings.of(sourceSettings.get(link.source()).values(), link.keysKept()));
            } else {
                link.update(null, withoutSettings(source, link, unread), null);
            }
        }
        if (wanted.isEmpty()) {
            return false;
        }
        TargetLink first = wanted.keySet().iterator().next();
        TopicDefaults defaults = TopicDefaults.ask(target.writingAdmin(), first.target(), partitionsOf(first));
        Map<String, NewTopic> topics = new HashMap<>();
        wanted.forEach((link, settings) -> topics.putIfAbsent(
                link.target(),
                AdminCalls.newTopic(link.target(), partitionsOf(link), defaults.overridesFor(settings))));
        Map<String, KafkaException> refused = target.writingAdmin().create(topics.values());
        for (TargetLink link : wanted.keySet()) {
            KafkaException error = refused.get(link.target());
            if (error == null) {
                link.update(null, null, null);
                LOG.debug("Created {} on the {} cluster", link.target(), target.alias());
            } else if (error instanceof RetriableException) {
                link.update(null, Problem.outage(target, error), null);
            } else {
                block(
                        link,
                        "creating it with "
                                + requireNonNull(topics.get(link.target())).configs() + " was refused ("
                                + target.describe(error) + ")");
            }
        }
        return refused.size() < topics.size();
    }

    /** With its cluster's defaults, a target could drop records that its source keeps. */
    static Problem withoutSettings(Cluster source, TargetLink link, KafkaException unread) {
        return Problem.outage(
                source,
                "the settings of " + link.source() + " are needed to create its target: " + source.describe(unread)
                        + (AdminCalls.isRefusal(unread)
                                ? " Grant the consumer's login DescribeConfigs on it, or create " + link.target()
                                        + " yourself, with its retention and cleanup.policy."
                                : ""));
    }

    private void block(TargetLink link, String why) {
        link.update(
                null,
                Problem.blocked("The topic " + link.target() + " does not exist on the " + target.alias()
                        + " cluster, and " + why + ". Create it with " + partitionsOf(link) + " partitions."),
                null);
    }

    private int partitionsOf(TargetLink link) {
        TopicInfo topic = view.topics().get(link.source());
        return topic == null ? 1 : topic.partitionCount();
    }
}
