package dev.twinkafka.internal.sync.topic;

import static java.util.Objects.requireNonNull;

import dev.twinkafka.internal.cluster.Cluster;
import dev.twinkafka.internal.cluster.admin.AdminCalls;
import dev.twinkafka.internal.cluster.admin.Answers;
import dev.twinkafka.internal.cluster.admin.TopicInfo;
import dev.twinkafka.internal.cluster.admin.TopicSettings;
import dev.twinkafka.internal.status.Notices;
import dev.twinkafka.internal.status.Problem;
import dev.twinkafka.internal.topic.SourceView;
import dev.twinkafka.internal.topic.TargetLink;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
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

    private final Notices notices;

    TargetCreation(
            Cluster source,
            Cluster target,
            SourceView view,
            Answers<String, TopicSettings> sourceSettings,
            Notices notices) {
        this.source = source;
        this.target = target;
        this.view = view;
        this.sourceSettings = sourceSettings;
        this.notices = notices;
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
            try {
                wanted.put(link, settingsFor(link));
            } catch (KafkaException e) {
                link.update(
                        null,
                        Problem.outage(
                                source,
                                "the settings of " + link.source() + " are needed to create its target: "
                                        + source.describe(e)),
                        null);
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

    private FollowedSettings settingsFor(TargetLink link) {
        Optional<TopicSettings> known = sourceSettings.unlessRefused(link.source());
        if (known.isEmpty()) {
            notices.warn(
                    "defaults " + link.target(),
                    "the " + source.alias() + " cluster will not tell the settings of " + link.source() + " ("
                            + source.describe(
                                    requireNonNull(sourceSettings.failed().get(link.source()))) + "), so "
                            + link.target()
                            + " gets its cluster's defaults. Check its cleanup.policy and retention");
        }
        return FollowedSettings.of(known.map(TopicSettings::values).orElse(Map.of()), link.keysKept());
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
