package dev.twinkafka.internal.sync.acl;

import dev.twinkafka.internal.support.Printable;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.apache.kafka.common.acl.AccessControlEntry;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.acl.AclPermissionType;
import org.apache.kafka.common.resource.PatternType;
import org.apache.kafka.common.resource.ResourcePattern;
import org.apache.kafka.common.resource.ResourceType;

/**
 * What it takes for the target to grant on a route's resources what the source does. It does no I/O.
 *
 * @param create with the source name that each is for
 * @param heldBack a sentence for each that is not copied, or not removed
 * @param lacking the same for grants to others, without which their applications would be refused on the target
 */
public record AclChanges(
        Map<AclBinding, String> create, Set<AclBinding> remove, List<String> heldBack, List<String> lacking) {

    static final AclChanges NONE = new AclChanges(Map.of(), Set.of(), List.of(), List.of());

    static final String EVERYONE = "User:*";

    /** A topic or group, under its name on each cluster. */
    record Resource(ResourceType type, String sourceName, String targetName) {
        ResourcePattern onTarget() {
            return new ResourcePattern(type, targetName, PatternType.LITERAL);
        }
    }

    /**
     * @param own the principals that the route's logins on the target may have
     * @param openWithoutAcls whether those logins rest on a resource having no ACL at all
     */
    record Target(AclIndex acls, Set<String> own, Predicate<ResourceType> openWithoutAcls) {}

    /** @param made the ACLs that this route has made */
    static AclChanges of(Set<Resource> resources, AclIndex source, Target target, Set<AclBinding> made) {
        AclChanges changes = new AclChanges(new HashMap<>(), new HashSet<>(), new ArrayList<>(), new ArrayList<>());
        Set<AclBinding> wanted = new HashSet<>();
        resources.stream().collect(Collectors.groupingBy(Resource::onTarget)).forEach((pattern, sources) -> {
            Set<AccessControlEntry> entries = changes.entriesOf(pattern, sources, source, target);
            changes.holdBack(pattern, entries, target);
            for (AccessControlEntry entry : entries) {
                AclBinding acl = new AclBinding(pattern, entry);
                wanted.add(acl);
                if (!target.acls().contains(acl)) {
                    changes.create.put(acl, sources.get(0).sourceName());
                }
            }
        });
        for (AclBinding acl : made) {
            if (wanted.contains(acl)) {
                continue;
            }
            if (allows(acl.entry())
                    && target.own().contains(acl.entry().principal())
                    && target.acls().contains(acl)) {
                changes.heldBack.add(describe(acl) + " is not removed, since the route's own login may need it");
            } else {
                changes.remove.add(acl);
            }
        }
        new OtherRights(resources, source, target).addTo(changes);
        Collections.sort(changes.heldBack);
        Collections.sort(changes.lacking);
        return changes;
    }

    /** Where several topics go into one, it is open only to those who had all of them. */
    private Set<AccessControlEntry> entriesOf(
            ResourcePattern pattern, List<Resource> resources, AclIndex source, Target target) {
        List<Set<AccessControlEntry>> each = resources.stream()
                .map(resource -> source.on(resource.type(), resource.sourceName()))
                .toList();
        Set<AccessControlEntry> entries =
                each.stream().flatMap(Set::stream).collect(Collectors.toCollection(HashSet::new));
        drop(
                pattern,
                entries,
                target,
                entry -> allows(entry) && !each.stream().allMatch(ofOne -> ofOne.contains(entry)),
                "the source does not grant it on all the topics that go there");
        return entries;
    }

    private void holdBack(ResourcePattern pattern, Set<AccessControlEntry> entries, Target target) {
        if (pattern.name().equals(ResourcePattern.WILDCARD_RESOURCE)) {
            drop(pattern, entries, target, entry -> true, "the name would stand for every group");
        }
        List<AccessControlEntry> locking = entries.stream()
                .filter(entry ->
                        locksOut(entry, target.own()) && !target.acls().contains(new AclBinding(pattern, entry)))
                .toList();
        drop(pattern, entries, target, locking::contains, "it could lock out the route's own login");
        for (AccessControlEntry denial : locking) {
            drop(
                    pattern,
                    entries,
                    target,
                    entry -> allows(entry) && overlap(denial, entry),
                    "without that denial it would grant more than the source does");
        }
        if (!entries.isEmpty()
                && target.acls().on(pattern.resourceType(), pattern.name()).isEmpty()
                && target.openWithoutAcls().test(pattern.resourceType())) {
            drop(
                    pattern,
                    entries,
                    target,
                    entry -> true,
                    "the route's login has access only while there is no ACL on it. Grant that login its rights there first");
        }
    }

    private void drop(
            ResourcePattern pattern,
            Set<AccessControlEntry> entries,
            Target target,
            Predicate<AccessControlEntry> which,
            String why) {
        for (AccessControlEntry entry : entries.stream().filter(which).toList()) {
            AclBinding acl = new AclBinding(pattern, entry);
            entries.remove(entry);
            if (!target.acls().covers(acl)) {
                boolean needed = allows(entry) && !target.own().contains(entry.principal());
                (needed ? lacking : heldBack)
                        .add(describe(acl) + " is held back, since " + why + (needed ? ". Or make it by hand" : ""));
            }
        }
    }

    private static boolean locksOut(AccessControlEntry entry, Set<String> own) {
        return !allows(entry)
                && entry.operation() != AclOperation.DELETE
                && (entry.principal().equals(EVERYONE) || own.contains(entry.principal()));
    }

    private static boolean overlap(AccessControlEntry denial, AccessControlEntry grant) {
        boolean principals = denial.principal().equals(grant.principal())
                || denial.principal().equals(EVERYONE)
                || grant.principal().equals(EVERYONE);
        // Most operations imply one of the two kinds of Describe.
        return principals
                && (denial.operation() == grant.operation()
                        || grant.operation() == AclOperation.ALL
                        || EnumSet.of(AclOperation.ALL, AclOperation.DESCRIBE, AclOperation.DESCRIBE_CONFIGS)
                                .contains(denial.operation()));
    }

    /** Whether an ACL for a principal applies to any of some others. */
    static boolean includes(Set<String> principals, String principal) {
        return principals.contains(principal)
                || principals.contains(EVERYONE)
                || (principal.equals(EVERYONE) && !principals.isEmpty());
    }

    static boolean allows(AccessControlEntry entry) {
        return entry.permissionType() == AclPermissionType.ALLOW;
    }

    /** As in {@code ALLOW User:billing READ on topic orders}. */
    public static String describe(AclBinding acl) {
        AccessControlEntry entry = acl.entry();
        return Printable.of(
                entry.permissionType() + " " + entry.principal() + " " + entry.operation()
                        + (entry.host().equals("*") ? "" : " from " + entry.host()) + " on "
                        + acl.pattern()
                                .resourceType()
                                .name()
                                .toLowerCase(Locale.ROOT)
                                .replace('_', ' ')
                        + (acl.pattern().patternType() == PatternType.PREFIXED ? " prefixed " : " ")
                        + acl.pattern().name(),
                400);
    }

    public int pending() {
        return create.size() + remove.size();
    }
}
