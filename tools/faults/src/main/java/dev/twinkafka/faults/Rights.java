package dev.twinkafka.faults;

import dev.twinkafka.faults.lab.Time;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.common.acl.AccessControlEntry;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.acl.AclPermissionType;
import org.apache.kafka.common.resource.PatternType;
import org.apache.kafka.common.resource.ResourcePattern;
import org.apache.kafka.common.resource.ResourceType;
import org.apache.kafka.common.security.auth.AuthenticationContext;
import org.apache.kafka.common.security.auth.KafkaPrincipal;
import org.apache.kafka.common.security.authenticator.DefaultKafkaPrincipalBuilder;

/** The ACLs of a cluster. The bridges come in by the proxied listener, which makes them the one user that has to obey them. */
public record Rights(Admin admin) {
    static final Map<String, String> BROKER_SETTINGS = Map.of(
            "authorizer.class.name", "org.apache.kafka.metadata.authorizer.StandardAuthorizer",
            "principal.builder.class", ByListener.class.getName(),
            "super.users", "User:DIRECT;User:CONTROLLER");

    /** Names each user after the listener that it came in by. */
    public static final class ByListener extends DefaultKafkaPrincipalBuilder {
        public ByListener() {
            super(null, null);
        }

        @Override
        public KafkaPrincipal build(AuthenticationContext context) {
            return new KafkaPrincipal(KafkaPrincipal.USER_TYPE, context.listenerName());
        }
    }

    void grantAll() {
        Time.result(admin.createAcls(Stream.of(
                                ResourceType.TOPIC,
                                ResourceType.GROUP,
                                ResourceType.TRANSACTIONAL_ID,
                                ResourceType.CLUSTER)
                        .map(type -> acl(type, AclOperation.ALL, AclPermissionType.ALLOW))
                        .toList())
                .all());
    }

    /** Denies an operation on all topics for that long. */
    void withdraw(AclOperation operation, Duration length) {
        AclBinding denial = acl(ResourceType.TOPIC, operation, AclPermissionType.DENY);
        Time.result(admin.createAcls(List.of(denial)).all());
        Time.pause(length);
        Time.result(admin.deleteAcls(List.of(denial.toFilter())).all());
    }

    private static AclBinding acl(ResourceType type, AclOperation operation, AclPermissionType permission) {
        return new AclBinding(
                new ResourcePattern(type, type == ResourceType.CLUSTER ? "kafka-cluster" : "*", PatternType.LITERAL),
                new AccessControlEntry("User:PROXIED", "*", operation, permission));
    }
}
