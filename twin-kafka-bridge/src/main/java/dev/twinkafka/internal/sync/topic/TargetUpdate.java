package dev.twinkafka.internal.sync.topic;

import static java.util.Objects.requireNonNull;

import dev.twinkafka.internal.checkpoint.OffsetNote;
import dev.twinkafka.internal.cluster.ClusterPair;
import dev.twinkafka.internal.cluster.PinnedCluster;
import dev.twinkafka.internal.cluster.admin.AdminCalls;
import dev.twinkafka.internal.cluster.admin.Answers;
import dev.twinkafka.internal.cluster.admin.TopicInfo;
import dev.twinkafka.internal.cluster.admin.TopicSettings;
import dev.twinkafka.internal.problem.Problem;
import dev.twinkafka.internal.route.Migration;
import dev.twinkafka.internal.route.Route;
import dev.twinkafka.internal.status.Notices;
import dev.twinkafka.internal.topic.Pairings;
import dev.twinkafka.internal.topic.SourceView;
import dev.twinkafka.internal.topic.TargetLink;
import dev.twinkafka.internal.topic.TopicLimits;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.errors.InterruptException;
import org.apache.kafka.common.errors.InvalidPartitionsException;
import org.apache.kafka.common.errors.RetriableException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One pass that makes target topics follow their sources. Each step is one request for all topics. */
public final class TargetUpdate {

    private static final Logger LOG = LoggerFactory.getLogger(TargetUpdate.class);

    private final PinnedCluster source;

    private final PinnedCluster target;

    private final SourceView view;

    private final Pairings pairings;

    private final Migration migration;

    private final Notices notices;

    private final Map<String, TopicInfo> existing = new HashMap<>();
    private final Map<String, Integer> replicas = new HashMap<>();

    private Answers<String, TopicSettings> sourceSettings = new Answers<>(Map.of(), Map.of());

    private Answers<String, TopicSettings> targetSettings = sourceSettings;

    private boolean changed;

    public TargetUpdate(ClusterPair clusters, SourceView view, Pairings pairings, Route route, Notices notices) {
        this.source = clusters.source();
        this.target = clusters.target();
        this.view = view;
        this.pairings = pairings;

        this.migration = route.migration();

        this.notices = notices;
    }

    /**
     * @return whether a topic was created or grown, which the next pass will see
     * @throws KafkaException if the target does not answer
     */
    public boolean shape(List<TargetLink> links, boolean settingsDue) {
        AdminCalls admin = target.writingAdmin();
        AdminCalls.Described described = admin.describe(names(links, TargetLink::target));
        existing.putAll(described.found());
        replicas.putAll(described.replicas());
        List<TargetLink> vanished = links.stream()
                .filter(link -> link.shape() != null && !isAsKnown(link))
                .toList();
        if (!vanished.isEmpty()) {
            target.confirm(admin);
            // At once, so that nothing more is sent to them while the rest is found out.
            vanished.forEach(link -> link.update(null, null, null));
        }
        List<TargetLink> unread = links.stream()
                .filter(link ->
                        existing.containsKey(link.target()) ? settingsDue || link.shape() == null : link.mayCreate())
                .toList();
        if (!unread.isEmpty()) {
            sourceSettings = settingsOnSource(names(unread, TargetLink::source));
            Set<String> present = names(unread, TargetLink::target);
            present.retainAll(existing.keySet());
            targetSettings = admin.settings(present);
        }
        List<TargetLink> missing = new ArrayList<>();
        for (TargetLink link : links) {
            TopicInfo topic = existing.get(link.target());
            if (described.denied().contains(link.target())) {
                link.update(null, Problem.outage(target, "not authorized to write the topic " + link.target()), null);
            } else if (topic != null) {
                follow(link, topic);
            } else {
                missing.add(link);
            }
        }
        return new TargetCreation(source, target, view, sourceSettings).create(missing) || changed;
    }

    private boolean isAsKnown(TargetLink link) {
        TopicInfo actual = existing.get(link.target());
        return actual != null
                && actual.shortId() == requireNonNull(link.shape()).topicId();
    }

    private void follow(TargetLink link, TopicInfo actual) {
        TopicInfo from = sourceOf(link);
        if (from.id().equals(actual.id()) && !from.id().equals(Uuid.ZERO_UUID)) {
            link.update(
                    null,
                    Problem.blocked("The topic " + link.target()
                            + " is its own target: both sides reach one cluster. Check their bootstrap servers."),
                    null);
            return;
        }
        Optional<String> format = Optional.ofNullable(targetSettings.found().get(link.target()))
                .flatMap(TopicSettings::formatWithoutHeaders);
        if (format.isPresent()) {
            link.update(
                    null,
                    Problem.blocked("The topic " + link.target() + " on the " + target.alias()
                            + " cluster has the message format " + format.get()
                            + ", which holds no headers. Set its message.format.version to 0.11.0 or later."),
                    null);
            return;
        }
        OffsetNote.Pairing pairing = pairings.of(from).get(link.target());
        if (pairing != null
                && pairing.targetId() != 0
                && actual.shortId() != 0
                && pairing.targetId() != actual.shortId()) {
            if (replacesDefaults(link, actual)) {
                return;
            }
            pairing = null;
        }
        follow(
                link,
                actual,
                pairing != null
                        ? pairing
                        : new OffsetNote.Pairing(actual.partitionCount() == from.partitionCount(), 0, 0));
    }

    /**
     * Kafka's producer cannot be told not to create topics, so a broker that allows it may have made a deleted target
     * again with its defaults.
     *
     * @return whether the link must wait for the next pass
     */
    private boolean replacesDefaults(TargetLink link, TopicInfo actual) {
        if (!link.mayCreate() || !view.topics().containsKey(link.source())) {
            return false;
        }
        try {
            TopicSettings settings = targetSettings.unlessRefused(link.target()).orElse(null);
            if (settings == null || settings.customized()) {
                return false;
            }
            KafkaException unread = sourceSettings.failed().get(link.source());
            if (unread != null) {
                link.update(null, TargetCreation.withoutSettings(source, link, unread), null);
                return true;
            }
            FollowedSettings wanted =
                    FollowedSettings.of(sourceSettings.get(link.source()).values(), link.keysKept());
            int partitions = sourceOf(link).partitionCount();
            boolean grown = actual.partitionCount() < partitions
                    && actual.partitionCount()
                            == TopicDefaults.ask(
                                            target.writingAdmin(),
                                            Uuid.randomUuid().toString(),
                                            null)
                                    .partitions()
                    && grow(link, true, partitions, actual.partitionCount()) == null;
            Map<String, String> overrides = new TopicDefaults(partitions, 1, settings.values()).overridesFor(wanted);
            // Not along with the growth: a topic that has settings of its own is not looked at here again.
            KafkaException failure = grown || overrides.isEmpty() ? null : alter(link, overrides);
            if (failure instanceof RetriableException) {
                throw failure;
            }
            boolean repaired = grown || (failure == null && !overrides.isEmpty());
            changed |= repaired;
            return repaired;
        } catch (InterruptException e) {
            throw e;
        } catch (KafkaException e) {
            link.update(null, Problem.outage(target, e), null);
            return true;
        }
    }

    private void follow(TargetLink link, TopicInfo actual, OffsetNote.Pairing pairing) {
        TopicInfo from = sourceOf(link);
        List<String> differences = new ArrayList<>();
        Problem problem = null;
        if (actual.partitionCount() < from.partitionCount()) {
            problem = grow(
                    link, pairing.samePartitions() && link.mayCreate(), from.partitionCount(), actual.partitionCount());
        }
        if (actual.partitionCount() != from.partitionCount()) {
            differences.add(actual.partitionCount() + " partitions, not " + from.partitionCount());
        }
        TargetLink.Shape before = link.shape();
        TopicLimits limits = before == null ? TopicLimits.ASSUMED : before.limits();
        TopicSettings settings = targetSettings.found().get(link.target());
        int fingerprint = pairing.settings();
        FurtherSettingsUpdate further = followFurtherSettings(link, pairing.shared());
        if (settings != null) {
            settings = further == null ? settings : further.settings();
            limits = TopicLimits.of(settings);
            fingerprint = followSettings(link, settings, fingerprint, further == null ? List.of() : further.notes());
        }
        differences.addAll(link.differingSettings());
        pairings.decide(
                from,
                link.target(),
                new OffsetNote.Pairing(
                        pairing.samePartitions(),
                        fingerprint,
                        actual.shortId(),
                        further == null ? pairing.shared() : further.shared()));
        link.update(
                new TargetLink.Shape(actual.shortId(), actual.partitionCount(), pairing.samePartitions(), limits),
                problem,
                differences.isEmpty()
                        ? null
                        : "The target " + link.target() + " differs from " + link.source() + ": it has "
                                + String.join("; ", differences));
    }

    /** Null where there are none to follow, or no settings were read in this pass. */
    private @Nullable FurtherSettingsUpdate followFurtherSettings(TargetLink link, @Nullable Set<Integer> lastShared) {
        if (migration.topicSettings().isEmpty()) {
            return null;
        }
        TopicSettings ofSource = sourceSettings.found().get(link.source());
        TopicSettings ofTarget = targetSettings.found().get(link.target());
        KafkaException onSource = sourceSettings.failed().get(link.source());
        KafkaException unread =
                onSource != null ? onSource : targetSettings.failed().get(link.target());
        if (unread != null) {
            Problem problem = Problem.outage(
                    onSource != null ? source : target,
                    "the settings of " + (onSource != null ? link.source() : link.target()) + " could not be read: "
                            + source.describe(unread, target));
            link.settingsProblem(problem);
            notices.warn("settings", problem.message());
        }
        if (ofSource == null || ofTarget == null) {
            return null;
        }
        FurtherSettings.Target side =
                new FurtherSettings.Target(ofTarget, replicas.getOrDefault(link.target(), 1), link.keysKept());
        FurtherSettingsUpdate update = FurtherSettingsUpdate.apply(
                target, link.target(), ofTarget, FurtherSettings.of(migration, ofSource, side, lastShared));
        link.settingsProblem(update.problem());
        return update;
    }

    /** Returns what a record for one of the missing partitions would be told. */
    private @Nullable Problem grow(TargetLink link, boolean allowed, int wanted, int actual) {
        String why = "";
        if (allowed) {
            KafkaException error = target.writingAdmin().grow(link.target(), wanted);
            if (error == null || error instanceof InvalidPartitionsException) {
                LOG.info("Grew {} on the {} cluster to {} partitions", link.target(), target.alias(), wanted);
                changed = true;
                return null;
            }
            if (error instanceof RetriableException) {
                return Problem.outage(target, error);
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
    private int followSettings(TargetLink link, TopicSettings settings, int lastShared, List<String> earlierNotes) {
        List<String> notes = new ArrayList<>(earlierNotes);
        if (settings.restamps()) {
            notes.add("message.timestamp.type=LogAppendTime, which replaces the records' timestamps");
        }
        TopicSettings ofSource = sourceSettings.found().get(link.source());
        if (ofSource == null) {
            link.differingSettings(link.shape() == null ? notes : link.differingSettings());
            return lastShared;
        }
        FollowedSettings wanted = FollowedSettings.of(ofSource.values(), link.keysKept());
        FollowedSettings actual = wanted.on(settings.values());
        Map<String, String> differing = new TreeMap<>(wanted.values());
        differing.keySet().retainAll(wanted.keysThatDifferFrom(actual));
        boolean follows = !differing.isEmpty() && link.mayCreate() && actual.fingerprint() == lastShared;
        KafkaException failure = follows ? alter(link, differing) : null;
        if (follows && failure == null) {
            differing.clear();
        }
        differing.forEach((key, value) -> notes.add(key + "=" + actual.values().get(key) + ", not " + value));
        if (failure != null) {
            notes.add("changing that failed (" + target.describe(failure) + ")");
        }
        link.differingSettings(notes);
        return differing.isEmpty() ? wanted.fingerprint() : lastShared;
    }

    private @Nullable KafkaException alter(TargetLink link, Map<String, String> settings) {
        KafkaException failure = target.writingAdmin().alter(link.target(), settings);
        if (failure == null) {
            LOG.info(
                    "Set {} of {} on the {} cluster as on {}",
                    settings.keySet(),
                    link.target(),
                    target.alias(),
                    link.source());
        }
        return failure;
    }

    /** A source that is gone, with records still to deliver or replay, is taken to match its target. */
    private TopicInfo sourceOf(TargetLink link) {
        TopicInfo actual = existing.get(link.target());
        return view.topics()
                .getOrDefault(
                        link.source(),
                        new TopicInfo(link.source(), Uuid.ZERO_UUID, actual == null ? 1 : actual.partitionCount()));
    }

    private static Set<String> names(List<TargetLink> links, Function<TargetLink, String> name) {
        return links.stream().map(name).collect(Collectors.toCollection(HashSet::new));
    }

    /** It does not throw, since whatever ends an update is taken for the target's fault. */
    private Answers<String, TopicSettings> settingsOnSource(Set<String> topics) {
        try {
            return source.readingAdmin().settings(topics);
        } catch (InterruptException e) {
            throw e;
        } catch (KafkaException e) {
            return new Answers<>(Map.of(), topics.stream().collect(Collectors.toMap(Function.identity(), topic -> e)));
        }
    }
}
