package dev.twinkafka.mirror;

import dev.twinkafka.cluster.Cluster;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.AlterConfigsOptions;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.CreatePartitionsOptions;
import org.apache.kafka.clients.admin.NewPartitions;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.errors.InvalidPartitionsException;
import org.apache.kafka.common.errors.RetriableException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One pass that makes target topics follow their sources. Each step is one request for all topics. */
final class TargetShaping {

    private static final Logger LOG = LoggerFactory.getLogger(TargetShaping.class);

    private final Cluster source;

    private final Cluster target;

    private final SourceView view;

    private final Pairings pairings;

    private final Map<String, SourceTopic> existing = new HashMap<>();

    private final Map<String, Map<String, String>> sourceSettings = new HashMap<>();

    private final Map<String, Map<String, String>> targetSettings = new HashMap<>();

    private boolean changed;

    TargetShaping(Cluster source, Cluster target, SourceView view, Pairings pairings) {
        this.source = source;
        this.target = target;
        this.view = view;
        this.pairings = pairings;
    }

    /**
     * @return whether a topic was created or grown, which the next pass will see
     * @throws KafkaException if the target does not answer
     */
    boolean shape(List<Link> links, boolean settingsDue) {
        AdminCalls.Described described = AdminCalls.describe(target.writingAdmin(), names(links, Link::target));
        existing.putAll(described.found());
        List<Link> unread = links.stream()
                .filter(link ->
                        existing.containsKey(link.target()) ? settingsDue || link.shape() == null : link.mayCreate())
                .toList();
        if (!unread.isEmpty()) {
            sourceSettings.putAll(AdminCalls.settings(source.readingAdmin(), names(unread, Link::source)));
            Set<String> present = names(unread, Link::target);
            present.retainAll(existing.keySet());
            targetSettings.putAll(AdminCalls.settings(target.writingAdmin(), present));
        }
        List<Link> missing = new ArrayList<>();
        for (Link link : links) {
            SourceTopic topic = existing.get(link.target());
            if (described.denied().contains(link.target())) {
                link.update(null, Problem.outage(target, "not authorized to write the topic " + link.target()), null);
            } else if (topic == null) {
                missing.add(link);
            } else {
                follow(link, topic);
            }
        }
        create(missing);
        return changed;
    }

    /** Links get their shape on the next pass, when the brokers have heard of the new topics. */
    private void create(List<Link> missing) {
        Map<String, NewTopic> wanted = new HashMap<>();
        for (Link link : missing) {
            if (link.mayCreate()) {
                wanted.putIfAbsent(
                        link.target(),
                        AdminCalls.newTopic(
                                link.target(),
                                sourceOf(link).partitionCount(),
                                settingsFor(link).values()));
            }
        }
        Map<String, KafkaException> refused =
                wanted.isEmpty() ? Map.of() : AdminCalls.create(target.writingAdmin(), wanted.values());
        for (Link link : missing) {
            KafkaException error = refused.get(link.target());
            if (error instanceof RetriableException) {
                link.update(null, Problem.outage(target, error), null);
            } else if (error != null || !wanted.containsKey(link.target())) {
                String why = error == null
                        ? "this route does not create it"
                        : "creating it was refused (" + target.describe(error) + ")";
                link.update(
                        null,
                        Problem.blocked("The topic " + link.target() + " does not exist on the " + target.alias()
                                + " cluster, and " + why + ". Create it with "
                                + sourceOf(link).partitionCount() + " partitions."),
                        null);
            } else {
                changed = true;
                link.update(null, null, null);
                pairings.of(sourceOf(link)).remove(link.target());
                LOG.debug("Created {} on the {} cluster", link.target(), target.alias());
            }
        }
    }

    private void follow(Link link, SourceTopic actual) {
        SourceTopic from = sourceOf(link);
        if (from.id().equals(actual.id()) && !from.id().equals(Uuid.ZERO_UUID)) {
            link.update(
                    null,
                    Problem.blocked("The topic " + link.target()
                            + " is its own target: both sides reach one cluster. Check their bootstrap servers."),
                    null);
            return;
        }
        OffsetNote.Pairing pairing = pairings.of(from)
                .getOrDefault(
                        link.target(), new OffsetNote.Pairing(actual.partitionCount() == from.partitionCount(), 0));
        List<String> differences = new ArrayList<>();
        Problem problem = null;
        if (actual.partitionCount() < from.partitionCount()) {
            problem = grow(
                    link, pairing.samePartitions() && link.mayCreate(), from.partitionCount(), actual.partitionCount());
        }
        if (actual.partitionCount() != from.partitionCount()) {
            differences.add(actual.partitionCount() + " partitions, not " + from.partitionCount());
        }
        Link.Shape before = link.shape();
        TopicLimits limits = before == null ? TopicLimits.ASSUMED : before.limits();
        Map<String, String> settings = targetSettings.get(link.target());
        int fingerprint = pairing.settings();
        if (settings != null) {
            limits = TopicLimits.of(settings);
            fingerprint = followSettings(link, settings, fingerprint);
        }
        differences.addAll(link.differingSettings());
        pairings.decide(from, link.target(), new OffsetNote.Pairing(pairing.samePartitions(), fingerprint));
        link.update(
                new Link.Shape(actual.partitionCount(), pairing.samePartitions(), limits),
                problem,
                differences.isEmpty()
                        ? null
                        : "The target " + link.target() + " differs from " + link.source() + ": it has "
                                + String.join("; ", differences));
    }

    /** Returns what a record for one of the missing partitions would be told. */
    private @Nullable Problem grow(Link link, boolean allowed, int wanted, int actual) {
        String why = "";
        if (allowed) {
            KafkaException error = AdminCalls.failureOf(target.writingAdmin()
                    .createPartitions(
                            Map.of(link.target(), NewPartitions.increaseTo(wanted)),
                            new CreatePartitionsOptions().timeoutMs(AdminCalls.WRITE_TIMEOUT_MS))
                    .all());
            if (error == null || error instanceof InvalidPartitionsException) {
                LOG.info("Grew {} on the {} cluster to {} partitions", link.target(), target.alias(), wanted);
                changed = true;
                return null;
            }
            why = ", and growing it was refused (" + target.describe(error) + ")";
        }
        return Problem.blocked("The topic " + link.target() + " on the " + target.alias() + " cluster has " + actual
                + " partitions" + why + ". Grow it to " + wanted + ", or set partitioning to key.");
    }

    /**
     * Changes the target only if it still has what the source last had: anything else is someone's choice.
     *
     * @return the fingerprint to remember
     */
    private int followSettings(Link link, Map<String, String> settings, int lastShared) {
        if (!sourceSettings.containsKey(link.source())) {
            return lastShared;
        }
        FollowedSettings wanted = settingsFor(link);
        FollowedSettings actual = wanted.on(settings);
        List<String> differing = wanted.keysThatDifferFrom(actual);
        if (!differing.isEmpty()
                && link.mayCreate()
                && actual.fingerprint() == lastShared
                && alter(link, wanted, differing)) {
            differing = List.of();
        }
        link.differingSettings(differing.stream()
                .map(key -> key + "=" + actual.values().get(key) + ", not "
                        + wanted.values().get(key))
                .toList());
        return differing.isEmpty() ? wanted.fingerprint() : lastShared;
    }

    private boolean alter(Link link, FollowedSettings wanted, List<String> keys) {
        List<AlterConfigOp> changes = keys.stream()
                .map(key ->
                        new AlterConfigOp(new ConfigEntry(key, wanted.values().get(key)), AlterConfigOp.OpType.SET))
                .toList();
        boolean done = AdminCalls.failureOf(target.writingAdmin()
                        .incrementalAlterConfigs(
                                Map.of(new ConfigResource(ConfigResource.Type.TOPIC, link.target()), changes),
                                new AlterConfigsOptions().timeoutMs(AdminCalls.READ_TIMEOUT_MS))
                        .all())
                == null;
        if (done) {
            LOG.info("Set {} of {} on the {} cluster as on {}", keys, link.target(), target.alias(), link.source());
        }
        return done;
    }

    private FollowedSettings settingsFor(Link link) {
        return FollowedSettings.of(sourceSettings.getOrDefault(link.source(), Map.of()), link.keysKept());
    }

    /** A source that is gone, with records still to deliver or replay, is taken to match its target. */
    private SourceTopic sourceOf(Link link) {
        SourceTopic actual = existing.get(link.target());
        return view.topics()
                .getOrDefault(
                        link.source(),
                        new SourceTopic(link.source(), Uuid.ZERO_UUID, actual == null ? 1 : actual.partitionCount()));
    }

    private static Set<String> names(List<Link> links, Function<Link, String> name) {
        return links.stream().map(name).collect(Collectors.toCollection(HashSet::new));
    }
}
