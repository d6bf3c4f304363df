package dev.twinkafka.internal.operations;

import static java.util.Objects.requireNonNull;

import dev.twinkafka.internal.checkpoint.OffsetNote;
import dev.twinkafka.internal.cluster.admin.AdminCalls;
import dev.twinkafka.internal.cluster.admin.Answers;
import dev.twinkafka.internal.cluster.admin.TopicSettings;
import dev.twinkafka.internal.route.Destination;
import dev.twinkafka.internal.route.Route;
import dev.twinkafka.internal.support.Printable;
import dev.twinkafka.internal.sync.acl.AclChanges;
import dev.twinkafka.internal.sync.acl.AclSync;
import dev.twinkafka.internal.sync.group.GroupSurvey;
import dev.twinkafka.internal.sync.topic.FurtherSettings;
import dev.twinkafka.internal.sync.topic.SettingsForecast;
import dev.twinkafka.internal.sync.topic.TopicDefaults;
import dev.twinkafka.internal.topic.Pairings;
import dev.twinkafka.internal.topic.SourceView;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.common.acl.AclOperation;
import org.jspecify.annotations.Nullable;

/**
 * What routes would carry beside records, and what they would leave.
 *
 * @param settings how each target's settings would change, or stay different from its source's
 * @param acls each that would be made, removed or held back
 */
public record MovePlan(List<Group> groups, List<Setting> settings, List<String> acls, List<String> missingRights) {

    /** @param treatment "synced", "ignored" or "left out" */
    public record Group(String route, String group, String treatment) {}

    /**
     * @param target null where the topic has yet to be created
     * @param treatment "copied", or why it would differ
     */
    public record Setting(
            String route,
            String topic,
            String key,
            String source,
            @Nullable String target,
            String treatment) {}

    static MovePlan empty() {
        return new MovePlan(new ArrayList<>(), new ArrayList<>(), new ArrayList<>(), new ArrayList<>());
    }

    /**
     * @param allNotes gets what could not be found out, and what else is worth knowing
     * @param blocked gets what a person must do before anything can move
     */
    void add(
            RouteClusters both,
            SourceView view,
            AdminCalls.Described targets,
            List<String> allNotes,
            List<String> blocked) {
        Route route = both.route();
        GroupSurvey survey = GroupSurvey.of(
                both.source(), group -> !group.equals(route.source().group()));
        List<String> notes = new ArrayList<>(survey.failures());
        List<String> synced = new ArrayList<>();
        for (GroupSurvey.Group group : survey.readersOf(view.topics().keySet())) {
            boolean syncs = route.syncs(group.id()) && !group.shares();
            groups.add(new Group(
                    route.id(),
                    group.id(),
                    syncs ? "synced" : route.migration().ignores(group.id()) ? "ignored" : "left out"));
            synced.addAll(syncs ? List.of(group.id()) : List.of());
        }
        route.syncGroupEntries().stream()
                .filter(entry ->
                        survey.groups().stream().map(GroupSurvey.Group::id).noneMatch(entry.asMatchPredicate()))
                .forEach(entry -> notes.add("sync-groups has '" + entry + "', which matches no group on the source"));
        if (!both.source().readingAdmin().clusterRights().contains(AclOperation.DESCRIBE)) {
            notes.add("only the groups that this login may describe are shown");
        }
        notes.stream().map(both::named).forEach(allNotes::add);
        Map<String, String> names = new TreeMap<>();
        view.topics()
                .keySet()
                .forEach(topic -> Optional.ofNullable(
                                route.fixedTarget(topic, both.source().alias()))
                        .ifPresent(name -> names.put(topic, name)));
        addSettings(both, view, names, targets, allNotes);
        missingRights.addAll(MissingRights.of(
                both,
                view,
                names.values().stream()
                        .distinct()
                        .collect(Collectors.toMap(name -> name, targets.found()::containsKey)),
                synced));
        if (route.migration().syncAcls()) {
            AclChanges changes = new AclSync(route, both.onSource(), both.onTarget()).plan(view);
            changes.lacking().stream().map(both::named).forEach(blocked::add);
            Stream.of(
                            changes.heldBack().stream(),
                            changes.create().keySet().stream()
                                    .map(acl -> "make " + AclChanges.describe(acl))
                                    .sorted(),
                            changes.remove().stream()
                                    .map(acl -> "remove " + AclChanges.describe(acl))
                                    .sorted())
                    .flatMap(Function.identity())
                    .map(both::named)
                    .forEach(acls::add);
        }
    }

    private void addSettings(
            RouteClusters both,
            SourceView view,
            Map<String, String> names,
            AdminCalls.Described targets,
            List<String> notes) {
        Route route = both.route();
        Destination destination = route.fixedDestination();
        if (destination == null) {
            return;
        }
        Answers<String, TopicSettings> ofSources = both.source().readingAdmin().settings(names.keySet());
        Answers<String, TopicSettings> ofTargets =
                both.target().writingAdmin().settings(targets.found().keySet());
        Set<String> unread = new TreeSet<>(ofSources.failed().keySet());
        unread.addAll(ofTargets.failed().keySet());
        if (!unread.isEmpty()) {
            notes.add(both.named("the settings of " + Printable.list(unread, ", ", 10)
                    + " could not be read, and are not compared"));
        }
        Optional<String> absent = names.values().stream()
                .filter(name -> !targets.found().containsKey(name))
                .findFirst();
        TopicDefaults defaults = absent.map(
                        name -> TopicDefaults.ask(both.target().writingAdmin(), name, 1))
                .orElse(null);
        Pairings pairings = both.targets().pairings();
        names.forEach((topic, name) -> ofSources.unlessRefused(topic).ifPresent(source -> {
            boolean exists = targets.found().containsKey(name);
            TopicSettings target = exists
                    ? ofTargets.unlessRefused(name).orElse(null)
                    : new TopicSettings(requireNonNull(defaults).settings(), Map.of());
            if (target != null) {
                OffsetNote.Pairing pairing =
                        pairings.of(requireNonNull(view.topics().get(topic))).get(name);
                FurtherSettings.Target side = new FurtherSettings.Target(
                        target,
                        targets.replicas().getOrDefault(name, defaults == null ? 1 : defaults.replicas()),
                        destination.key() == null);
                SettingsForecast.of(route, source, side, exists, pairing)
                        .forEach((key, treatment) -> settings.add(new Setting(
                                route.id(),
                                topic,
                                key,
                                source.values().getOrDefault(key, ""),
                                target.values().get(key),
                                treatment)));
            }
        }));
    }
}
