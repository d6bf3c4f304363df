package dev.twinkafka.internal.sync.acl;

import dev.twinkafka.internal.cluster.Cluster;
import dev.twinkafka.internal.cluster.admin.AclCalls;
import dev.twinkafka.internal.cluster.settings.ClientValues;
import dev.twinkafka.internal.config.Jaas;
import dev.twinkafka.internal.support.Waits;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.acl.AccessControlEntry;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.acl.AclPermissionType;
import org.apache.kafka.common.config.types.Password;
import org.apache.kafka.common.resource.PatternType;
import org.apache.kafka.common.resource.ResourcePattern;
import org.apache.kafka.common.resource.ResourceType;

/** What can be learned of the route's logins on the target. Kafka has no request that tells a client its principal. */
final class OwnLogin {

    private static final Duration PROBE_SPREAD = Duration.ofMillis(500);

    private final Cluster target;
    private final Map<ResourceType, Boolean> openWithoutAcls = new HashMap<>();

    OwnLogin(Cluster target) {
        this.target = target;
    }

    /**
     * Those that the settings name, and all that may alter the cluster: a login that makes ACLs is one of those, or a
     * super user, whom nothing locks out.
     */
    Set<String> principals(AclIndex acls) {
        Set<String> principals = new HashSet<>();
        for (Map<String, Object> client : List.of(target.producerSettings(), target.consumerSettings())) {
            Object login = client.get(Jaas.KEY);
            if (String.valueOf(client.getOrDefault(ClientValues.PROTOCOL, "PLAINTEXT"))
                    .equals("PLAINTEXT")) {
                principals.add("User:ANONYMOUS");
            } else if (login != null) {
                Jaas.options(login instanceof Password password ? password.value() : login.toString())
                        .map(options -> options.get("username"))
                        .ifPresent(name -> principals.add("User:" + name));
            }
        }
        principals.addAll(mayAlter(acls));
        return principals;
    }

    static Set<String> mayAlter(AclIndex acls) {
        return acls.on(ResourceType.CLUSTER, org.apache.kafka.common.resource.Resource.CLUSTER_NAME).stream()
                .filter(entry -> OtherRights.allows(entry, AclOperation.ALTER))
                .map(AccessControlEntry::principal)
                .collect(Collectors.toSet());
    }

    /**
     * Whether a first ACL on a topic or a group would take it away from the route, as under allow.everyone.if.no.acl.found. Brokers
     * do not tell that setting, so it is tried once, on a name that nothing uses.
     */
    boolean openWithoutAcls(ResourceType type) {
        String name = "__twin-acl-probe-" + Uuid.randomUuid();
        return openWithoutAcls.computeIfAbsent(type, key -> !isDenied(type, name) && isDeniedWithAnAcl(type, name));
    }

    private boolean isDeniedWithAnAcl(ResourceType type, String name) {
        AclCalls acls = target.writingAdmin().acls();
        AclBinding probe = new AclBinding(
                new ResourcePattern(type, name, PatternType.LITERAL),
                new AccessControlEntry("User:" + name, "*", AclOperation.DESCRIBE, AclPermissionType.ALLOW));
        acls.create(List.of(probe));
        try {
            acls.awaitShown(Set.of(probe));
            return Waits.until(PROBE_SPREAD, PROBE_SPREAD.dividedBy(10), () -> isDenied(type, name));
        } finally {
            acls.delete(List.of(probe));
        }
    }

    private boolean isDenied(ResourceType type, String name) {
        return type == ResourceType.GROUP
                ? target.readingAdmin()
                        .groups()
                        .committed(List.of(name))
                        .unlessRefused(name)
                        .isEmpty()
                : Stream.of(target.writingAdmin(), target.readingAdmin())
                        .anyMatch(
                                admin -> !admin.describe(List.of(name)).denied().isEmpty());
    }
}
