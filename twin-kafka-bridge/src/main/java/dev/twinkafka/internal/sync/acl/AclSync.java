package dev.twinkafka.internal.sync.acl;

import dev.twinkafka.internal.cluster.Cluster;
import dev.twinkafka.internal.cluster.admin.AclCalls;
import dev.twinkafka.internal.cluster.admin.AdminCalls;
import dev.twinkafka.internal.control.ControlTopic;
import dev.twinkafka.internal.provenance.TopicLocation;
import dev.twinkafka.internal.route.Route;
import dev.twinkafka.internal.sync.group.GroupSurvey;
import dev.twinkafka.internal.topic.SourceView;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.acl.AccessControlEntry;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.errors.ClusterAuthorizationException;
import org.apache.kafka.common.errors.SecurityDisabledException;
import org.apache.kafka.common.resource.PatternType;
import org.apache.kafka.common.resource.ResourceType;

/** Makes the target's ACLs on a route's topics and synced groups follow the source's. */
public final class AclSync {

    private final Route route;
    private final Cluster source;
    private final Cluster target;
    private final ControlTopic onSource;
    private final ControlTopic onTarget;
    private final OwnLogin login;

    /** Both clusters' identities must be known before it is used. */
    public AclSync(Route route, ControlTopic onSource, ControlTopic onTarget) {
        this.route = route;
        this.source = onSource.cluster();
        this.target = onTarget.cluster();
        this.onSource = onSource;
        this.onTarget = onTarget;
        this.login = new OwnLogin(target);
    }

    /** What a sync would do. It changes nothing, so it cannot try whether the route's login rests on having no ACL. */
    public synchronized AclChanges plan(SourceView view) {
        return changes(view, type -> false);
    }

    /**
     * The ledger is written before an ACL is made and cleared after it is removed, and denials come first and go last,
     * so a crash leaves nothing unaccounted for and nothing more open than on the source.
     *
     * @throws KafkaException unless all was done
     */
    public synchronized AclChanges sync(SourceView view) {
        AclChanges changes = changes(view, login::openWithoutAcls);
        AclCalls acls = target.writingAdmin().acls();
        onTarget.write(changes.create().entrySet().stream()
                .map(each -> entry(each.getKey(), each.getValue()).toRecord(true))
                .toList());
        acls.create(only(false, changes.create().keySet()));
        for (boolean grants : List.of(true, false)) {
            List<AclBinding> gone = only(grants, changes.remove());
            Set<AclBinding> shared = AclLedger.in(onTarget).entries().stream()
                    .filter(entry -> !isOwn(entry))
                    .map(AclLedger.Entry::acl)
                    .collect(Collectors.toSet());
            acls.delete(gone.stream().filter(acl -> !shared.contains(acl)).toList());
            onTarget.write(
                    gone.stream().map(acl -> entry(acl, "").toRecord(false)).toList());
        }
        acls.create(only(true, changes.create().keySet()));
        acls.awaitShown(changes.create().keySet());
        return changes;
    }

    private static List<AclBinding> only(boolean grants, Set<AclBinding> acls) {
        return acls.stream()
                .filter(acl -> AclChanges.allows(acl.entry()) == grants)
                .toList();
    }

    private AclChanges changes(SourceView view, Predicate<ResourceType> openWithoutAcls) {
        Collection<AclBinding> ofSource = aclsOf(source, source.readingAdmin()).orElse(null);
        if (ofSource == null) {
            return new AclChanges(
                    Map.of(),
                    Set.of(),
                    List.of("The " + source.alias() + " cluster has no authorizer, so it has no ACLs to copy"),
                    List.of());
        }
        Collection<AclBinding> ofTarget = aclsOf(target, target.writingAdmin()).orElse(null);
        AclIndex originals = withoutCopiesFromTarget(ofSource);
        Set<AclChanges.Resource> resources = resourcesOf(view, originals);
        if (ofTarget == null) {
            if (resources.stream()
                    .allMatch(resource ->
                            originals.on(resource.type(), resource.sourceName()).isEmpty())) {
                return AclChanges.NONE;
            }
            throw new SecurityDisabledException(
                    "The " + target.alias() + " cluster has no authorizer, so it takes no ACLs. Turn one on, or set "
                            + route.key("sync-acls") + " to false");
        }
        onTarget.refreshOrFail();
        List<AclLedger.Entry> made =
                AclLedger.in(onTarget).entries().stream().filter(this::isOwn).toList();
        // A topic or group that has left the source, as after a move, keeps its rights for as long as the source grants
        // them.
        made.forEach(entry -> resources.add(new AclChanges.Resource(
                entry.acl().pattern().resourceType(),
                entry.sourceName(),
                entry.acl().pattern().name())));
        AclIndex existing = new AclIndex(ofTarget);
        return AclChanges.of(
                resources,
                originals,
                new AclChanges.Target(existing, login.principals(existing), openWithoutAcls),
                made.stream().map(AclLedger.Entry::acl).collect(Collectors.toSet()));
    }

    /** With routes both ways, a right that was withdrawn would otherwise be kept alive by its own copy. */
    private AclIndex withoutCopiesFromTarget(Collection<AclBinding> acls) {
        if (onSource.refresh() == ControlTopic.Access.DENIED && maySyncToSource(new AclIndex(acls))) {
            onSource.refreshOrFail();
        }
        Set<AclBinding> originals = new HashSet<>(acls);
        long targetCluster = TopicLocation.hash(target);
        AclLedger.in(onSource).entries().stream()
                .filter(entry -> entry.sourceCluster() == targetCluster)
                .forEach(entry -> originals.remove(entry.acl()));
        return new AclIndex(originals);
    }

    /** Whether a login there has been given what sync-acls needs on its target, so that the ledger may have entries. */
    private boolean maySyncToSource(AclIndex acls) {
        Set<String> altering = OwnLogin.mayAlter(acls);
        return acls.of(ResourceType.TOPIC)
                .anyMatch(acl -> !AclIndex.isWildcard(acl.pattern())
                        && onSource.name().startsWith(acl.pattern().name())
                        && OtherRights.allows(acl.entry(), AclOperation.WRITE)
                        && AclChanges.includes(altering, acl.entry().principal()));
    }

    private Set<AclChanges.Resource> resourcesOf(SourceView view, AclIndex acls) {
        Set<AclChanges.Resource> resources = new HashSet<>();
        for (String topic : view.topics().keySet()) {
            Optional.ofNullable(route.fixedTarget(topic, source.alias()))
                    .ifPresent(name -> resources.add(new AclChanges.Resource(ResourceType.TOPIC, topic, name)));
        }
        if (route.syncGroups() != null) {
            GroupSurvey survey = GroupSurvey.of(source, route::syncs);
            survey.failures().stream().findFirst().ifPresent(failure -> {
                throw new KafkaException(failure);
            });
            survey.readersOf(view.topics().keySet())
                    .forEach(group ->
                            resources.add(new AclChanges.Resource(ResourceType.GROUP, group.id(), group.id())));
            unusedGroups(view, survey, acls)
                    .forEach(group -> resources.add(new AclChanges.Resource(ResourceType.GROUP, group, group)));
        }
        return resources;
    }

    /** Synced groups that have no offsets, not yet or no longer, and that a reader of the route's topics may use. */
    private Stream<String> unusedGroups(SourceView view, GroupSurvey survey, AclIndex acls) {
        Set<String> readers = view.topics().keySet().stream()
                .flatMap(topic -> acls.on(ResourceType.TOPIC, topic).stream())
                .filter(entry -> OtherRights.allows(entry, AclOperation.READ))
                .map(AccessControlEntry::principal)
                .collect(Collectors.toSet());
        Set<String> used = survey.groups().stream()
                .filter(group -> !group.topics().isEmpty())
                .map(GroupSurvey.Group::id)
                .collect(Collectors.toSet());
        return acls.of(ResourceType.GROUP)
                .filter(acl -> acl.pattern().patternType() == PatternType.LITERAL
                        && !AclIndex.isWildcard(acl.pattern())
                        && AclChanges.includes(readers, acl.entry().principal()))
                .map(acl -> acl.pattern().name())
                .filter(group -> route.syncs(group)
                        && !used.contains(group)
                        && !group.startsWith(route.source().group()));
    }

    private AclLedger.Entry entry(AclBinding acl, String sourceName) {
        return new AclLedger.Entry(
                acl, TopicLocation.hash(source), route.source().group(), sourceName);
    }

    private boolean isOwn(AclLedger.Entry entry) {
        return entry.equals(entry(entry.acl(), entry.sourceName()));
    }

    private static Optional<Collection<AclBinding>> aclsOf(Cluster cluster, AdminCalls admin) {
        try {
            return admin.acls().all();
        } catch (ClusterAuthorizationException e) {
            throw new ClusterAuthorizationException(
                    "Reading ACLs needs Describe on the " + cluster.alias() + " cluster");
        }
    }
}
