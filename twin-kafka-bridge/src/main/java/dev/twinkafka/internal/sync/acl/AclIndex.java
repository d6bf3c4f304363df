package dev.twinkafka.internal.sync.acl;

import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.common.acl.AccessControlEntry;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.resource.PatternType;
import org.apache.kafka.common.resource.ResourcePattern;
import org.apache.kafka.common.resource.ResourceType;

/** One cluster's ACLs, by what they apply to. */
final class AclIndex {

    private final Map<ResourcePattern, List<AccessControlEntry>> byPattern = new HashMap<>();

    AclIndex(Collection<AclBinding> acls) {
        acls.forEach(acl -> byPattern
                .computeIfAbsent(acl.pattern(), pattern -> new ArrayList<>())
                .add(acl.entry()));
    }

    boolean contains(AclBinding acl) {
        return byPattern.getOrDefault(acl.pattern(), List.of()).contains(acl.entry());
    }

    Stream<AclBinding> of(ResourceType type) {
        return byPattern.entrySet().stream()
                .filter(each -> each.getKey().resourceType() == type)
                .flatMap(each -> each.getValue().stream().map(entry -> new AclBinding(each.getKey(), entry)));
    }

    /** Whether it has this ACL, or one that applies wherever this does. */
    boolean covers(AclBinding acl) {
        ResourcePattern pattern = acl.pattern();
        AccessControlEntry wanted = acl.entry();
        return around(pattern.resourceType(), pattern.name())
                .filter(other -> other.patternType() == PatternType.PREFIXED
                        ? !isWildcard(pattern)
                        : isWildcard(other) || other.equals(pattern))
                .flatMap(other -> byPattern.getOrDefault(other, List.of()).stream())
                .anyMatch(entry -> entry.permissionType() == wanted.permissionType()
                        && List.of(wanted.principal(), AclChanges.EVERYONE).contains(entry.principal())
                        && List.of(wanted.host(), "*").contains(entry.host())
                        && List.of(wanted.operation(), AclOperation.ALL).contains(entry.operation()));
    }

    static boolean isWildcard(ResourcePattern pattern) {
        return pattern.patternType() == PatternType.LITERAL && pattern.name().equals(ResourcePattern.WILDCARD_RESOURCE);
    }

    /** Those that name the resource, or cover it by a prefix or the wildcard. */
    Set<AccessControlEntry> on(ResourceType type, String name) {
        return around(type, name)
                .flatMap(pattern -> byPattern.getOrDefault(pattern, List.of()).stream())
                .collect(Collectors.toCollection(HashSet::new));
    }

    private static Stream<ResourcePattern> around(ResourceType type, String name) {
        Stream<ResourcePattern> literal = Stream.of(name, ResourcePattern.WILDCARD_RESOURCE)
                .map(text -> new ResourcePattern(type, text, PatternType.LITERAL));
        Stream<ResourcePattern> prefixed = IntStream.rangeClosed(1, name.length())
                .mapToObj(length -> new ResourcePattern(type, name.substring(0, length), PatternType.PREFIXED));
        return Stream.concat(literal, prefixed);
    }
}
