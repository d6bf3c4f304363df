package dev.twinkafka.internal.sync.acl;

import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.common.acl.AccessControlEntry;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.resource.PatternType;
import org.apache.kafka.common.resource.ResourcePattern;
import org.apache.kafka.common.resource.ResourceType;

/**
 * Names the ACLs that the users of a route's topics have beyond those topics and its groups, and that the target lacks. A
 * copy of one would reach whatever else has such a name there, so a person decides. It does no I/O.
 */
record OtherRights(Set<AclChanges.Resource> resources, AclIndex source, AclChanges.Target target) {

    private static final String BY_HAND = " is not copied, since it would reach beyond the route. Make it by hand";

    /** The transactional ids of exactly-once routes, which stay where they are. */
    private static final String OF_ROUTES = "twin.";

    void addTo(AclChanges changes) {
        // Those whose transactions move: they write a topic, or commit for a group.
        Set<String> movers = grantees(true);
        missing(ResourceType.TRANSACTIONAL_ID, movers)
                .filter(acl -> !acl.pattern().name().startsWith(OF_ROUTES))
                .forEach(acl -> (allows(acl.entry(), AclOperation.WRITE) ? changes.lacking() : changes.heldBack())
                        .add(AclChanges.describe(acl) + BY_HAND));
        Stream.concat(
                        missing(ResourceType.CLUSTER, movers)
                                .filter(acl -> allows(acl.entry(), AclOperation.CREATE)
                                        || allows(acl.entry(), AclOperation.IDEMPOTENT_WRITE)),
                        missing(ResourceType.GROUP, grantees(false))
                                .filter(acl ->
                                        allows(acl.entry(), AclOperation.READ) && isOnlyForOtherGroups(acl.pattern())))
                .filter(acl -> !target.own().contains(acl.entry().principal()))
                .forEach(acl -> changes.heldBack().add(AclChanges.describe(acl) + BY_HAND + ", if it is needed"));
    }

    private Set<String> grantees(boolean onlyMovers) {
        return resources.stream()
                .flatMap(resource -> source.on(resource.type(), resource.sourceName()).stream()
                        .filter(entry -> onlyMovers && resource.type() == ResourceType.TOPIC
                                ? allows(entry, AclOperation.WRITE)
                                : allows(entry, AclOperation.READ)))
                .map(AccessControlEntry::principal)
                .collect(Collectors.toSet());
    }

    private Stream<AclBinding> missing(ResourceType type, Set<String> principals) {
        return source.of(type)
                .filter(acl -> AclChanges.includes(principals, acl.entry().principal())
                        && !target.acls().covers(acl));
    }

    /** As for consumers that make up a group's name at each start. */
    private boolean isOnlyForOtherGroups(ResourcePattern pattern) {
        boolean any = AclIndex.isWildcard(pattern);
        return (any || pattern.patternType() == PatternType.PREFIXED)
                && resources.stream()
                        .noneMatch(resource -> resource.type() == ResourceType.GROUP
                                && (any || resource.sourceName().startsWith(pattern.name())));
    }

    static boolean allows(AccessControlEntry entry, AclOperation operation) {
        return AclChanges.allows(entry) && List.of(operation, AclOperation.ALL).contains(entry.operation());
    }
}
