package dev.twinkafka.internal.cluster.admin;

import static dev.twinkafka.internal.cluster.admin.AdminCalls.READ_TIMEOUT_MS;
import static dev.twinkafka.internal.cluster.admin.AdminCalls.WRITE_TIMEOUT_MS;

import dev.twinkafka.internal.support.Waits;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.CreateAclsOptions;
import org.apache.kafka.clients.admin.DeleteAclsOptions;
import org.apache.kafka.clients.admin.DescribeAclsOptions;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.acl.AccessControlEntry;
import org.apache.kafka.common.acl.AccessControlEntryFilter;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.acl.AclBindingFilter;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.acl.AclPermissionType;
import org.apache.kafka.common.errors.InvalidRequestException;
import org.apache.kafka.common.errors.SecurityDisabledException;
import org.apache.kafka.common.resource.ResourcePatternFilter;

/** Every request about ACLs, each with a deadline. */
public final class AclCalls {

    /** A controller takes at most 10,000 in one request. */
    private static final int PER_REQUEST = 1_000;

    private static final String ALL_ACCOUNTS = "UserV2:*";
    private static final Pattern NUMBERED = Pattern.compile("User:\\d+");

    private final Admin client;

    AclCalls(Admin client) {
        this.client = client;
    }

    /** Empty where the cluster has no authorizer. */
    public Optional<Collection<AclBinding>> all() {
        try {
            Collection<AclBinding> listed = matching(AclBindingFilter.ANY);
            return Optional.of(listed.stream().anyMatch(AclCalls::isNumbered) ? withAccountIds(listed) : listed);
        } catch (SecurityDisabledException e) {
            return Optional.empty();
        }
    }

    /** Confluent Cloud lists an account by a number, and by the id that its ACLs were made with only for one filter. */
    private Collection<AclBinding> withAccountIds(Collection<AclBinding> listed) {
        List<AclBinding> byId;
        try {
            byId = matching(new AclBindingFilter(
                            ResourcePatternFilter.ANY,
                            new AccessControlEntryFilter(ALL_ACCOUNTS, null, AclOperation.ANY, AclPermissionType.ANY)))
                    .stream()
                    .filter(acl -> !acl.entry().principal().equals(ALL_ACCOUNTS))
                    .map(AclCalls::asUser)
                    .toList();
        } catch (InvalidRequestException unknownKindOfPrincipal) {
            return listed;
        }
        return byId.isEmpty()
                ? listed
                : Stream.concat(listed.stream().filter(acl -> !isNumbered(acl)), byId.stream())
                        .distinct()
                        .toList();
    }

    private static boolean isNumbered(AclBinding acl) {
        return NUMBERED.matcher(acl.entry().principal()).matches();
    }

    private static AclBinding asUser(AclBinding acl) {
        AccessControlEntry entry = acl.entry();
        return new AclBinding(
                acl.pattern(),
                new AccessControlEntry(
                        entry.principal().replaceFirst("^UserV2:", "User:"),
                        entry.host(),
                        entry.operation(),
                        entry.permissionType()));
    }

    private Collection<AclBinding> matching(AclBindingFilter filter) {
        return AdminCalls.get(client.describeAcls(filter, new DescribeAclsOptions().timeoutMs(READ_TIMEOUT_MS))
                .values());
    }

    public void create(List<AclBinding> acls) {
        for (int from = 0; from < acls.size(); from += PER_REQUEST) {
            AdminCalls.get(client.createAcls(
                            acls.subList(from, Math.min(acls.size(), from + PER_REQUEST)),
                            new CreateAclsOptions().timeoutMs(WRITE_TIMEOUT_MS))
                    .all());
        }
    }

    public void delete(List<AclBinding> acls) {
        if (!acls.isEmpty()) {
            AdminCalls.get(client.deleteAcls(
                            acls.stream().map(AclBinding::toFilter).toList(),
                            new DeleteAclsOptions().timeoutMs(WRITE_TIMEOUT_MS))
                    .all());
        }
    }

    /** Brokers hear of new ACLs a moment after the controller has taken them. */
    public void awaitShown(Set<AclBinding> acls) {
        if (!acls.isEmpty()
                && !Waits.until(
                        Duration.ofMillis(READ_TIMEOUT_MS),
                        Duration.ofMillis(50),
                        () -> Set.copyOf(all().orElseThrow()).containsAll(acls))) {
            throw new KafkaException("New ACLs were taken, and do not show");
        }
    }
}
